-- Options are priced on a grid by Crank and Nicolson's scheme, with Thomas' method for each step.
local function solve(lower, diagonal, upper, right, result, n)
  local factors, partial = { upper[1] / diagonal[1] }, { right[1] / diagonal[1] }
  for i = 2, n do
    local pivot = diagonal[i] - lower[i] * factors[i - 1]
    factors[i], partial[i] = upper[i] / pivot, (right[i] - lower[i] * partial[i - 1]) / pivot
  end
  result[n] = partial[n]
  for i = n - 1, 1, -1 do result[i] = partial[i] - factors[i] * result[i + 1] end
end

local function price_of_put(strike, volatility, n, steps)
  local lower, diagonal, upper, value, right, rate = {}, {}, {}, {}, {}, 0.03
  for i = 1, n do
    local spread, drift = volatility * volatility * i * i / steps / 4, rate * i / steps / 4
    lower[i], diagonal[i], upper[i] = drift - spread, 1 + 2 * spread + rate / steps / 2, -drift - spread
    value[i] = math.max(strike - 300 * i / n, 0)
  end
  for _ = 1, steps do
    for i = 1, n do
      right[i] = (2 - diagonal[i]) * value[i] - lower[i] * (value[i - 1] or strike) - upper[i] * (value[i + 1] or 0)
    end
    solve(lower, diagonal, upper, right, value, n)
    for i = 1, n do value[i] = math.max(value[i], strike - 300 * i / n) end
  end
  return value[math.floor(n / 3)]
end

local count, total = tonumber(arg[1]) or 50, 0
for i = 1, count do total = total + price_of_put(80 + i, 0.2 + i / 200, math.min(300, 60 * count), math.min(200, 20 * count)) end
print(("%.5f"):format(total))
