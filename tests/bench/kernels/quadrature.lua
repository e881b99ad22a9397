-- Integrals by Simpson's adaptive rule and by Romberg's table, of functions passed as values.
local function simpson(f, a, b, fa, fm, fb, whole, tolerance)
  local middle = (a + b) / 2
  local f_left, f_right = f((a + middle) / 2), f((middle + b) / 2)
  local left = (middle - a) / 6 * (fa + 4 * f_left + fm)
  local right = (b - middle) / 6 * (fm + 4 * f_right + fb)
  if math.abs(left + right - whole) < 15 * tolerance then return left + right end
  return simpson(f, a, middle, fa, f_left, fm, left, tolerance / 2)
    + simpson(f, middle, b, fm, f_right, fb, right, tolerance / 2)
end

local function romberg(f, a, b, levels)
  local previous, points = { (b - a) * (f(a) + f(b)) / 2 }, 1
  for level = 2, levels do
    local step, sum = (b - a) / points, 0
    for i = 1, points do sum = sum + f(a + (i - 0.5) * step) end
    local row, power = { (previous[1] + step * sum) / 2 }, 4
    for column = 2, level do
      row[column] = (power * row[column - 1] - previous[column - 1]) / (power - 1)
      power = power * 4
    end
    previous, points = row, points * 2
  end
  return previous[levels]
end

local first, second = 0, 0
for round = 1, tonumber(arg[1]) or 500 do
  local k = 1 + round / 100
  for _, f in ipairs {
    function(x) return 1 / (1 + k * x * x) end,
    function(x) return math.sqrt(k + x * x * x) end,
    function(x) return x * math.exp(-k * x) end,
  } do
    first = first + simpson(f, 0, 4, f(0), f(2), f(4), 4 / 6 * (f(0) + 4 * f(2) + f(4)), 1e-11)
    second = second + romberg(f, 0, 4, 12)
  end
end
print(("%.5f %.5f"):format(first, second))
