-- split.lua SECONDS: spends known shares of that much processor time in five ways, by its own clock.
local seconds = tonumber(arg[1])
local text = ("a"):rep(3000)

local function inlined(x)
  return (x * 1.0001 + 1) % 1000 ^ 0.5
end
local function arithmetic(x)
  for _ = 1, 20000 do x = inlined(x) end
end
local function searching()
  for _ = 1, 20 do text:gsub("a", "b") end
end
local function collecting() collectgarbage() end
-- Too long to compile.
local interpreted = load("local x = 0 for i = 1, 20 do " .. ("x = x ~ i "):rep(11000) .. "end", "=long")

local kept = {}
for index = 1, 10000 do kept[index] = {} end
local function spend(share, work)
  local finish = os.clock() + share * seconds
  while os.clock() < finish do work(1.5) end
end
spend(0.4, arithmetic)
coroutine.wrap(spend)(0.3, searching)
spend(0.2, interpreted)
spend(0.1, collecting)
return #kept
