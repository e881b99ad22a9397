-- Recursion that halves its problem, with many arguments and two results: adaptive Simpson's rule,
-- the length of Bezier curves, and the towers of Hanoi.
local abs, sqrt = math.abs, math.sqrt

local function refine(f, a, b, fa, fm, fb, whole, tolerance)
  local m = (a + b) / 2
  local fl, fr = f((a + m) / 2), f((m + b) / 2)
  local left, right = (m - a) * (fa + 4 * fl + fm) / 6, (b - m) * (fm + 4 * fr + fb) / 6
  if abs(left + right - whole) <= 15 * tolerance then return left + right, 2 end
  local first, first_calls = refine(f, a, m, fa, fl, fm, left, tolerance / 2)
  local second, second_calls = refine(f, m, b, fm, fr, fb, right, tolerance / 2)
  return first + second, first_calls + second_calls + 2
end

local function integrate(f, a, b)
  local fa, fm, fb = f(a), f((a + b) / 2), f(b)
  return refine(f, a, b, fa, fm, fb, (b - a) * (fa + 4 * fm + fb) / 6, 1e-11)
end

local function distance(x1, y1, x2, y2) return sqrt((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1)) end
local function middle(x1, y1, x2, y2) return (x1 + x2) / 2, (y1 + y2) / 2 end

local function curve_length(x1, y1, x2, y2, x3, y3)
  local chord = distance(x1, y1, x3, y3)
  if distance(x1, y1, x2, y2) + distance(x2, y2, x3, y3) - chord < 1e-8 then return chord end
  local ax, ay = middle(x1, y1, x2, y2)
  local bx, by = middle(x2, y2, x3, y3)
  local mx, my = middle(ax, ay, bx, by)
  return curve_length(x1, y1, ax, ay, mx, my) + curve_length(mx, my, bx, by, x3, y3)
end

local function hanoi(discs, from, to, spare)
  if discs == 0 then return 0 end
  local moves = hanoi(discs - 1, from, spare, to)
  to[#to + 1] = from[#from]
  from[#from] = nil
  return moves + 1 + hanoi(discs - 1, spare, to, from)
end

local area, calls, length, moves = 0, 0, 0, 0
for round = 1, tonumber(arg[1]) or 230 do
  for _, f in ipairs {
    function(x) return 1 / (0.01 + x * x) end,
    function(x) return sqrt(x + 1.5) * (x - round / 100) end,
  } do
    local value, count = integrate(f, -1, 2)
    area, calls = area + value, calls + count
  end
  length = length + curve_length(0, 0, round, 300, 200, 10)
  moves = moves + hanoi(12, { 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1 }, {}, {})
end
print(("%.6f %d %.4f %d"):format(area, calls, length, moves))
