-- Combinatorics through generators: coroutines yield partitions and combinations from inside their
-- recursion, and sorted streams are merged by a tree of them.
local function partitions(n)
  local parts = {}
  local function extend(left, largest, count)
    if left == 0 then
      coroutine.yield(parts, count)
      return
    end
    for part = math.min(left, largest), 1, -1 do
      parts[count + 1] = part
      extend(left - part, part, count + 1)
    end
  end
  return coroutine.wrap(function() extend(n, n, 0) end)
end

local function combinations(n, k)
  local chosen = {}
  local function choose(position, first)
    if position > k then return coroutine.yield(chosen) end
    for item = first, n - k + position do
      chosen[position] = item
      choose(position + 1, item + 1)
    end
  end
  local thread = coroutine.create(choose)
  return function()
    local _, result = coroutine.resume(thread, 1, 1)
    return result
  end
end

local function multiples(low, high, limit)
  return coroutine.wrap(function()
    if low == high then
      for value = low, limit, low do coroutine.yield(value) end
      return
    end
    local middle = math.floor((low + high) / 2)
    local left, right = multiples(low, middle, limit), multiples(middle + 1, high, limit)
    local a, b = left(), right()
    while a or b do
      if not b or (a and a <= b) then
        coroutine.yield(a)
        a = left()
      else
        coroutine.yield(b)
        b = right()
      end
    end
  end)
end

local odd, balanced, distinct = 0, 0, 0
for round = 1, tonumber(arg[1]) or 140 do
  for parts, count in partitions(26) do odd = odd + parts[count] % 2 end
  for chosen in combinations(16, 5) do
    local sum = 0
    for i = 1, #chosen do sum = sum + chosen[i] end
    if sum == 30 + round % 20 then balanced = balanced + 1 end
  end
  local previous
  for value in multiples(5, 20, 3000 + round) do
    if value ~= previous then distinct, previous = distinct + 1, value end
  end
end
print(odd, balanced, distinct)
