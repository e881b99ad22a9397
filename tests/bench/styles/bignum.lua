-- Natural numbers of any size behind overloaded operators, used for some number theory:
-- primality tests, exact fractions, square roots and binomial coefficients.
local floor = math.floor
local BASE, WIDTH = 10000000, 7 -- the product of two limbs is exact in a double

local Big = {}
Big.__index = Big

local function normalize(limbs)
  while limbs[#limbs] == 0 do limbs[#limbs] = nil end
  return setmetatable(limbs, Big)
end

local function big(value)
  if getmetatable(value) == Big then return value end
  local limbs = {}
  if type(value) == "string" then
    for last = #value, 1, -WIDTH do limbs[#limbs + 1] = tonumber(value:sub(math.max(1, last - WIDTH + 1), last)) end
  else
    while value > 0 do limbs[#limbs + 1], value = value % BASE, floor(value / BASE) end
  end
  return normalize(limbs)
end

local ZERO, ONE = big(0), big(1)

function Big:__tostring()
  local parts = { string.format("%d", self[#self] or 0) }
  for i = #self - 1, 1, -1 do parts[#parts + 1] = string.format("%07d", self[i]) end
  return table.concat(parts)
end

local function compare(a, b)
  if #a ~= #b then return #a - #b end
  for i = #a, 1, -1 do
    if a[i] ~= b[i] then return a[i] - b[i] end
  end
  return 0
end

function Big.__eq(a, b) return compare(a, b) == 0 end
function Big.__lt(a, b) return compare(a, b) < 0 end
function Big.__le(a, b) return compare(a, b) <= 0 end

local function add_signed(a, b, sign)
  local sum, carry = {}, 0
  for i = 1, math.max(#a, #b) + 1 do
    local limb = (a[i] or 0) + sign * (b[i] or 0) + carry
    carry = limb >= BASE and 1 or limb < 0 and -1 or 0
    sum[i] = limb - carry * BASE
  end
  assert(carry == 0, "negative result")
  return normalize(sum)
end

function Big.__add(a, b) return add_signed(big(a), big(b), 1) end
function Big.__sub(a, b) return add_signed(big(a), big(b), -1) end

function Big.__mul(a, b)
  a, b = big(a), big(b)
  local product = {}
  for i = 1, #a + #b do product[i] = 0 end
  for i = 1, #b do
    local factor, carry = b[i], 0
    for j = 1, #a do
      local limb = product[i + j - 1] + factor * a[j] + carry
      carry = floor(limb / BASE)
      product[i + j - 1] = limb - carry * BASE
    end
    product[i + #a] = carry
  end
  return normalize(product)
end

-- Long division. Each limb is guessed from the leading ones, never too low, then corrected.
function Big:divide(divisor)
  local size = #divisor
  assert(size > 0, "division by zero")
  local leading = divisor[size] + (divisor[size - 1] or 0) / BASE
  local quotient, rest = {}, big(0)
  for i = 1, #self do quotient[i] = 0 end
  for i = #self, 1, -1 do
    table.insert(rest, 1, self[i])
    if normalize(rest) >= divisor then
      local top = (rest[size + 1] or 0) * BASE + rest[size] + ((rest[size - 1] or 0) + 1) / BASE
      local guess = floor(top / leading + 0.001)
      local taken = divisor * guess
      while taken > rest do guess, taken = guess - 1, taken - divisor end
      quotient[i], rest = guess, rest - taken
    end
  end
  return normalize(quotient), rest
end

function Big.__div(a, b) return (big(a):divide(big(b))) end
function Big.__mod(a, b) return select(2, big(a):divide(big(b))) end

function Big:power_mod(exponent, modulus)
  local result, square = ONE, self
  while exponent ~= ZERO do
    if exponent[1] % 2 == 1 then result = result * square % modulus end
    square, exponent = square * square % modulus, exponent / 2
  end
  return result
end

function Big:sqrt()
  local root = big("1" .. string.rep("0", math.ceil(#tostring(self) / 2)))
  while true do
    local better = (root + self / root) / 2
    if better >= root then return root end
    root = better
  end
end

local function gcd(a, b)
  if b == ZERO then return a end
  return gcd(b, a % b)
end

local SMALL_PRIMES = big(3 * 5 * 7 * 11 * 13 * 17 * 19 * 23) * (29 * 31 * 37 * 41 * 43 * 47)

local function next_probable_prime(n)
  if n[1] % 2 == 0 then n = n + 1 end
  while gcd(n, SMALL_PRIMES) ~= ONE or big(2):power_mod(n - 1, n) ~= ONE do n = n + 2 end
  return n
end

local function binomial(n, k)
  local result = ONE
  for i = 1, k do result = result * (n - k + i) / i end
  return result
end

local seed = 1729
local function random(low, high)
  seed = seed * 40014 % 2147483563
  return low + seed % (high - low + 1)
end

local function random_big(digits)
  local text = tostring(random(1, 9))
  for _ = 2, digits do text = text .. random(0, 9) end
  return big(text)
end

local sums = { primes = ZERO, roots = ZERO, fractions = ZERO, binomials = ZERO }
for _ = 1, tonumber(arg[1]) or 42 do
  sums.primes = sums.primes + next_probable_prime(random_big(random(18, 30)))

  local number = random_big(random(200, 400))
  local root = number:sqrt()
  assert(root * root <= number and number < (root + 1) * (root + 1))
  sums.roots = sums.roots + root

  local numerator, denominator = ZERO, ONE
  for _ = 1, 20 do
    local unit = random(2, 999)
    numerator, denominator = numerator * unit + denominator, denominator * unit
    local common = gcd(numerator, denominator)
    numerator, denominator = numerator / common, denominator / common
  end
  sums.fractions = sums.fractions + numerator + denominator
  sums.binomials = sums.binomials + binomial(random(300, 600), random(40, 90))
end

for _, name in ipairs { "primes", "roots", "fractions", "binomials" } do
  print(name, #tostring(sums[name]), tostring(sums[name] % "1000000000000000003"))
end
