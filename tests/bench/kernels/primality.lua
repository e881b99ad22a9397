-- Primes are counted by Miller and Rabin's test, with powers taken modulo numbers below 2^26.
local function power(base, exponent, modulus)
  local result = 1
  while exponent > 0 do
    if exponent % 2 == 1 then result = result * base % modulus end
    base, exponent = base * base % modulus, math.floor(exponent / 2)
  end
  return result
end

local function is_witness(base, odd, twos, n)
  local x = power(base, odd, n)
  if x == 1 then return false end
  for _ = 1, twos do
    if x == n - 1 then return false end
    x = x * x % n
  end
  return true
end

local BASES = { 2, 3, 5, 7 }
local function is_prime(n)
  local odd, twos = n - 1, 0
  while odd % 2 == 0 do odd, twos = math.floor(odd / 2), twos + 1 end
  for _, base in ipairs(BASES) do
    if is_witness(base, odd, twos, n) then return false end
  end
  return true
end

local count = 0
for n = 50000001, 50000001 + 500 * (tonumber(arg[1]) or 900), 2 do
  if is_prime(n) then count = count + 1 end
end
print(count)
