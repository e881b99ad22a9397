-- A hot `pcall` of a small function, which then fails, yields, and runs under other kinds of call.
local function halve(n)
  if n % 50 == 0 then error("no half for " .. n, 0) end
  if n % 70 == 0 and coroutine.isyieldable() then coroutine.yield(n) end
  return n // 2, n % 2
end

local function run()
  local total, last = 0, nil
  for i = 1, 100 do
    local ok, half, rest = pcall(halve, i)
    if ok then total = total + half + rest else last = half end
    total = total + select("#", pcall(function() return i // (i % 90) end))
  end
  return total .. " " .. last
end

print(run())
local resume = coroutine.wrap(run)
print(resume(), resume())
print((("x"):gsub(".", run)))
print(xpcall(error, run))
-- expect: 2675 no half for 100
-- expect: 70	2675 no half for 100
-- expect: 2675 no half for 100
-- expect: false	2675 no half for 100
