-- Estimates pi and an integral by sampling, with two home-made generators: a lagged Fibonacci one
-- in a closure, and a linear congruential one whose state is a float.
local function lagged_fibonacci(seed)
  local MODULUS = 2 ^ 31 - 1
  local history, i, j = {}, 5, 17
  for k = 1, 17 do
    seed = seed * 9069 % MODULUS
    history[k] = seed
  end
  return function()
    local k = history[i] - history[j]
    if k < 0 then k = k + MODULUS end
    history[j] = k
    i = i == 1 and 17 or i - 1
    j = j == 1 and 17 or j - 1
    return k / MODULUS
  end
end

local state = 42
local function uniform(low, high)
  state = (state * 1664525 + 1013904223) % 2 ^ 32
  return low + (high - low) * state / 2 ^ 32
end

local function estimate_pi(samples)
  local random, inside = lagged_fibonacci(113), 0
  for _ = 1, samples do
    local x, y = random(), random()
    if x * x + y * y <= 1.0 then inside = inside + 1 end
  end
  return 4 * inside / samples
end

local function integrate(f, low, high, samples)
  local sum = 0
  for _ = 1, samples do sum = sum + f(uniform(low, high)) end
  return (high - low) * sum / samples
end

local samples = 2e4 * (tonumber(arg[1]) or 100)
print(string.format("%.8f", estimate_pi(samples)))
print(string.format("%.8f", integrate(function(x) return x * x / (1 + x) end, 0, 3, samples)))
