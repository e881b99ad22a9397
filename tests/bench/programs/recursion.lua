-- Recursive functions of several kinds: plain, nested, mutual, in tail position, and backtracking.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function ackermann(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end

local is_odd

local function is_even(n)
  if n == 0 then return true end
  return is_odd(n - 1)
end

function is_odd(n)
  if n == 0 then return false end
  return is_even(n - 1)
end

local function ways_to_pay(amount, coins, first)
  if amount == 0 then return 1 end
  if amount < 0 or first > #coins then return 0 end
  return ways_to_pay(amount - coins[first], coins, first) + ways_to_pay(amount, coins, first + 1)
end

local function queens(size)
  local columns, rising, falling = {}, {}, {}
  local function place(row)
    if row > size then return 1 end
    local solutions = 0
    for column = 1, size do
      local up, down = row + column, row - column + size
      if not (columns[column] or rising[up] or falling[down]) then
        columns[column], rising[up], falling[down] = true, true, true
        solutions = solutions + place(row + 1)
        columns[column], rising[up], falling[down] = false, false, false
      end
    end
    return solutions
  end
  return place(1)
end

local function move_tower(height, from, to, spare)
  if height == 0 then return 0 end
  local moves = move_tower(height - 1, from, spare, to)
  to[#to + 1] = from[#from]
  from[#from] = nil
  return moves + 1 + move_tower(height - 1, spare, to, from)
end

local total = 0
for round = 1, tonumber(arg[1]) or 16 do
  local tower = {}
  for i = 1, 15 do tower[i] = 16 - i end
  total = total + fibonacci(26) + ackermann(2, 200 + round) + ways_to_pay(150 + round, { 50, 20, 10, 5, 2, 1 }, 1)
    + (is_even(100000 + round) and 1 or 0) + queens(8) + move_tower(15, tower, {}, {})
end
print(total)
