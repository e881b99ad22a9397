-- The bounds are read once, and changing the variable does not steer the loop.
local function steps(first, last, step)
  local seen = {}
  for i = first, last, step do seen[#seen + 1] = i end
  return "[" .. table.concat(seen, " ") .. "]"
end
print(steps(1, 3, 1), steps(3, 1, -1), steps(1, 0, 1), steps(0, 1, -1), steps(1, 10, 4))
-- expect: [1 2 3]	[3 2 1]	[]	[]	[1 5 9]
print(steps(1.0, 2, 1), steps(1, 2, 0.5), steps(1, 2.9, 1), steps(-1, -2.9, -1))
-- expect: [1.0 2.0]	[1.0 1.5 2.0]	[1 2]	[-1 -2]
local limit, count = 3, 0
for i = 1, limit do limit, i, count = 10, "changed", count + 1 end
print(count)
-- expect: 3
