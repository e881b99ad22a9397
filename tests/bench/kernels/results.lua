-- Recursion with several results and with variable ones: extended Euclid, divide and conquer, and
-- lists that live in `...`.
local unpack = table.unpack or unpack

local function euclid(a, b)
  if b == 0 then return a, 1, 0 end
  local divisor, x, y = euclid(b, a % b)
  return divisor, y, x - math.floor(a / b) * y
end

local function summary(t, low, high)
  if low == high then return t[low], t[low], t[low] end
  local middle = math.floor((low + high) / 2)
  local min1, max1, sum1 = summary(t, low, middle)
  local min2, max2, sum2 = summary(t, middle + 1, high)
  return math.min(min1, min2), math.max(max1, max2), sum1 + sum2
end

local function range(from, to)
  if from <= to then return from, range(from + 1, to) end
end

local function map(f, first, ...)
  if first ~= nil then return f(first), map(f, ...) end
end

local function fold(f, total, first, ...)
  if first == nil then return total end
  return fold(f, f(total, first), ...)
end

local function largest(...)
  local best = -math.huge
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if value > best then best = value end
  end
  return best
end

local function square(x) return x * x end
local function plus(x, y) return x + y end

local data = {}
for i = 1, 5000 do data[i] = i * 7919 % 10007 / 4 end

local inverses, spread, squares, peaks = 0, 0, 0, 0
for round = 1, tonumber(arg[1]) or 240 do
  for i = 1, 1500 do
    local _, x = euclid(i * 613 + round, 1000003)
    inverses = inverses + x % 1000003
  end
  local low, high, sum = summary(data, round, #data)
  spread = spread + high - low + sum
  for i = 1, 1000 do
    squares = squares + fold(plus, 0, map(square, range(i, i + i % 12)))
    peaks = peaks + largest(unpack(data, i, i + 7))
  end
end
print(("%.0f %.2f %.0f %.2f"):format(inverses, spread, squares, peaks))
