-- The largest singular value of a matrix that is given by a formula, found by the power method.
local function entry(i, j)
  local diagonal = i + j - 2
  return 1 / (diagonal * (diagonal + 1) / 2 + i)
end

local function times(x, y, n)
  for i = 1, n do
    local sum = 0
    for j = 1, n do sum = sum + entry(i, j) * x[j] end
    y[i] = sum
  end
end

local function transposed_times(x, y, n)
  for i = 1, n do
    local sum = 0
    for j = 1, n do sum = sum + entry(j, i) * x[j] end
    y[i] = sum
  end
end

local n = 25 * (tonumber(arg[1]) or 27)
local u, v, between = {}, {}, {}
for i = 1, n do u[i] = 1 end
for _ = 1, 20 do
  times(u, between, n)
  transposed_times(between, v, n)
  u, v = v, u
end
local uv, vv = 0, 0
for i = 1, n do
  uv = uv + u[i] * v[i]
  vv = vv + v[i] * v[i]
end
print(string.format("%.9f", math.sqrt(uv / vv)))
