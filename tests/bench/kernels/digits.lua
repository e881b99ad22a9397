-- Digits of pi by Machin's formula, and a large factorial. A big number is an array of seven-digit
-- limbs held in floats, as it had to be before Lua had integers.
local BASE = 1e7
local floor = math.floor

local function fixed(whole, limbs)
  local n = { whole }
  for i = 2, limbs do n[i] = 0 end
  return n
end

local function divide(quotient, n, divisor, first)
  local rest = 0
  for i = first, #n do
    local current = rest * BASE + n[i]
    rest = current % divisor
    quotient[i] = (current - rest) / divisor
  end
end

local function add_signed(sum, n, sign, first)
  local carry = 0
  for i = #sum, 1, -1 do
    local limb = sum[i] + carry
    if i >= first then limb = limb + sign * n[i] elseif carry == 0 then break end
    if limb >= BASE then
      limb, carry = limb - BASE, 1
    elseif limb < 0 then
      limb, carry = limb + BASE, -1
    else
      carry = 0
    end
    sum[i] = limb
  end
end

local function add_arctangent(sum, factor, x, sign)
  local power, term = fixed(factor * x, #sum), {}
  local k, first = 1, 1
  while first <= #sum do
    divide(power, power, x * x, first)
    divide(term, power, k, first)
    add_signed(sum, term, sign, first)
    while power[first] == 0 do first = first + 1 end
    k, sign = k + 2, -sign
  end
end

local function factorial(n)
  local limbs = { 1 }
  for factor = 2, n do
    local carry = 0
    for i = 1, #limbs do
      local product = limbs[i] * factor + carry
      carry = floor(product / BASE)
      limbs[i] = product - carry * BASE
    end
    if carry > 0 then limbs[#limbs + 1] = carry end
  end
  return limbs
end

local size = tonumber(arg[1]) or 34
local pi = fixed(0, 30 * size)
add_arctangent(pi, 16, 5, 1)
add_arctangent(pi, 4, 239, -1)
print(("%d.%07d%07d...%07d"):format(pi[1], pi[2], pi[3], pi[#pi - 2]))
local big = factorial(100 * size)
print(("%d limbs, from %d%07d"):format(#big, big[#big], big[#big - 1]))
