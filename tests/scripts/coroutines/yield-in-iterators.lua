-- A for loop can be suspended in its iterator, and in __pairs.
local source = setmetatable({}, { __pairs = function() return coroutine.yield, coroutine.yield("pairs") end })
local thread = coroutine.wrap(function()
  local sum = 0
  for n in pairs(source) do sum = sum + n end
  return sum
end)
print(thread())
-- expect: pairs
print(thread("state"))
-- expect: state	nil
print(thread(5))
-- expect: state	5
print(thread(6))
-- expect: state	6
print(thread(nil))
-- expect: 11
