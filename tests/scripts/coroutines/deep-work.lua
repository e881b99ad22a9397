-- A coroutine has room for deep recursion and for the library's deepest work, at any depth.
local nested = "return " .. ("{"):rep(190) .. ("}"):rep(190)
local function work()
  assert(select(2, pcall(pcall, load, nested)))
  return #("a"):rep(150):match(("(a?)"):rep(30) .. ("a?"):rep(100))
end
local function descend(depth)
  if depth == 0 then return coroutine.yield(work()) end
  return (depth % 97 == 0 and work() or 1) + descend(depth - 1)
end
local deep = coroutine.wrap(descend)
print(deep(1000), deep(0)) -- expect: 1	1000

work = function() return 1 end

-- One that is dropped while suspended gives its memory back, even in the middle of an error.
local function park()
  pcall(function()
    local _ <close> = setmetatable({}, { __close = function() descend(50) end })
    error "pending"
  end)
end
coroutine.wrap(park)()
collectgarbage()
local before = collectgarbage "count"
for _ = 1, 400 do coroutine.wrap(park)() end
collectgarbage()
-- The allowance is for machine code made meanwhile, and is a third of a kilobyte for each.
print(collectgarbage "count" - before < 128) -- expect: true
