-- Scalar loops with no arrays: sums of series, hailstone sequences, and modular powers. Integers
-- and floats mix freely, as they do in code written for Lua 5.1.
local size = tonumber(arg[1]) or 180

local geometric, harmonic, zeta, flint, gregory, sign = 0, 0, 0, 0, 0, 1
for k = 1, 8e3 * size do
  local sine = math.sin(k)
  geometric = geometric + (2 / 3) ^ (k % 64)
  harmonic = harmonic + 1 / k
  zeta = zeta + k ^ -0.5
  flint = flint + 1 / (k * k * sine * sine * k)
  gregory = gregory + sign / (2 * k - 1)
  sign = -sign
end
print(("%.5f %.9f %.6f %.6f %.9f"):format(geometric, harmonic, zeta, flint, gregory))

local function hailstone(n)
  local steps = 0
  while n ~= 1 do
    if n % 2 == 0 then n = n / 2 else n = 3 * n + 1 end
    steps = steps + 1
  end
  return steps
end

local champion, longest = 1, 0
for n = 1, 600 * size do
  local steps = hailstone(n)
  if steps > longest then champion, longest = n, steps end
end
print(champion, longest)

local function power_mod(base, exponent, modulus)
  local result = 1
  while exponent > 0 do
    if exponent % 2 == 1 then result = result * base % modulus end
    base = base * base % modulus
    exponent = math.floor(exponent / 2)
  end
  return result
end

local probable_primes = 0
for n = 3, 2500 * size, 2 do
  if power_mod(2, n - 1, n) == 1 then probable_primes = probable_primes + 1 end
end
print(probable_primes)
