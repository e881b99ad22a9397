-- Combinatorics: the partitions of a set are listed as growth strings, and those of a number are
-- counted by Euler's pentagonal recurrence.
local function count_set_partitions(n)
  local block, greatest, by_blocks = {}, {}, {}
  for i = 1, n do block[i], greatest[i], by_blocks[i] = 1, 1, 0 end
  while true do
    by_blocks[greatest[n]] = by_blocks[greatest[n]] + 1
    local i = n
    while i > 1 and block[i] > greatest[i - 1] do i = i - 1 end
    if i == 1 then return by_blocks end
    block[i] = block[i] + 1
    greatest[i] = math.max(greatest[i - 1], block[i])
    for j = i + 1, n do block[j], greatest[j] = 1, greatest[i] end
  end
end

local function count_number_partitions(limit, modulus)
  local counts = { [0] = 1 }
  for n = 1, limit do
    local sum, sign, k, pentagonal = 0, 1, 1, 1
    while pentagonal <= n do
      sum = sum + sign * counts[n - pentagonal]
      if pentagonal + k <= n then sum = sum + sign * counts[n - pentagonal - k] end
      sign, pentagonal, k = -sign, pentagonal + 3 * k + 1, k + 1
    end
    counts[n] = sum % modulus
  end
  return counts[limit]
end

local size = tonumber(arg[1]) or 7
print(table.concat(count_set_partitions(5 + size), " "), count_number_partitions(800 * size * size, 1000000007))
