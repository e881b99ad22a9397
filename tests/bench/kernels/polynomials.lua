-- Multiplies polynomials modulo a prime by Karatsuba's method, and checks each product by
-- evaluating it. Coefficients are indexed from 0.
local P = 65521

local function zeros(n)
  local t = {}
  for i = 0, n - 1 do t[i] = 0 end
  return t
end

local function schoolbook(a, b, n)
  local c = zeros(2 * n)
  for i = 0, n - 1 do
    local ai = a[i]
    for j = 0, n - 1 do c[i + j] = (c[i + j] + ai * b[j]) % P end
  end
  return c
end

local function split(a, half)
  local low, high, sum = {}, {}, {}
  for i = 0, half - 1 do
    low[i], high[i] = a[i], a[half + i]
    sum[i] = (low[i] + high[i]) % P
  end
  return low, high, sum
end

local function karatsuba(a, b, n)
  if n <= 16 then return schoolbook(a, b, n) end
  local half = math.floor(n / 2)
  local a0, a1, a2 = split(a, half)
  local b0, b1, b2 = split(b, half)
  local low, high, cross = karatsuba(a0, b0, half), karatsuba(a1, b1, half), karatsuba(a2, b2, half)
  local c = zeros(2 * n)
  for i = 0, n - 1 do c[i], c[n + i] = low[i], high[i] end
  for i = 0, n - 1 do c[half + i] = (c[half + i] + cross[i] - low[i] - high[i]) % P end
  return c
end

local function evaluate(a, x)
  local value = 0
  for i = #a, 0, -1 do value = (value * x + a[i]) % P end
  return value
end

local N, checksum = 1024, 0
for round = 1, tonumber(arg[1]) or 80 do
  local a, b = {}, {}
  for i = 0, N - 1 do a[i], b[i] = (i * i + round) % P, (i * 7919 + round * round) % P end
  local value = evaluate(karatsuba(a, b, N), 12345)
  assert(value == evaluate(a, 12345) * evaluate(b, 12345) % P)
  checksum = checksum + value
end
print(checksum)
