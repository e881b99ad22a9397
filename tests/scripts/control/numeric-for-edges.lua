-- An integer loop never wraps round, whatever its bounds.
local max, min = math.maxinteger, math.mininteger
local function count(first, last, step)
  local n = 0
  for _ = first, last, step do
    n = n + 1
    if n == 9 then break end
  end
  return n
end
print(count(max - 2, max, 1), count(min + 2, min, -1), count(min, max, max), count(max, min, min))
-- expect: 3	3	3	2
print(count(max - 1, math.huge, 1), count(min + 1, -math.huge, -1), count(1, -math.huge, 1), count(1, 1e100, -1))
-- expect: 2	2	0	0
print(count(1, 0 / 0, 1), count(1, math.huge, 1), count(max, max, max))
-- expect: 0	9	1
