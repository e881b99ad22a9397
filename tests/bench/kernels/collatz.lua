-- Number theory in plain loops: the longest Collatz chain, and a count of coprime pairs.
local floor = math.floor

local function chain_length(n)
  local steps = 1
  while n ~= 1 do
    if n % 2 == 0 then n = floor(n / 2) else n = 3 * n + 1 end
    steps = steps + 1
  end
  return steps
end

local function greatest_common_divisor(a, b)
  while b ~= 0 do a, b = b, a % b end
  return a
end

local size = tonumber(arg[1]) or 800
local longest, start = 0, 0
for n = 1, 100 * size do
  local length = chain_length(n)
  if length > longest then longest, start = length, n end
end
local coprime = 0
for a = 1, 2 * size do
  for b = 1, a do
    if greatest_common_divisor(a, b) == 1 then coprime = coprime + 1 end
  end
end
print(start, longest, coprime)
