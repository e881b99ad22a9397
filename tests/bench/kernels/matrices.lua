-- Matrix products in three ways: as the textbook has it on integers, through a transpose on floats,
-- and row by row on flat arrays indexed from 0.
function generate(n, entry)
  local m = {}
  for i = 1, n do
    m[i] = {}
    for j = 1, n do m[i][j] = entry(i, j) end
  end
  return m
end

function textbook(a, b)
  local c = {}
  for i = 1, #a do
    c[i] = {}
    for j = 1, #b[1] do
      c[i][j] = 0
      for k = 1, #b do
        c[i][j] = c[i][j] + a[i][k] * b[k][j]
      end
    end
  end
  return c
end

function by_transpose(a, b)
  local n, c = #a, {}
  local t = generate(n, function(i, j) return b[j][i] end)
  for i = 1, n do
    local ai, ci = a[i], {}
    for j = 1, n do
      local sum, tj = 0, t[j]
      for k = 1, n do sum = sum + ai[k] * tj[k] end
      ci[j] = sum
    end
    c[i] = ci
  end
  return c
end

function flat_product(a, b, n)
  local c = {}
  for i = 0, n * n - 1 do c[i] = 0.0 end
  for i = 0, n - 1 do
    for k = 0, n - 1 do
      local factor = a[i * n + k]
      for j = 0, n - 1 do c[i * n + j] = c[i * n + j] + factor * b[k * n + j] end
    end
  end
  return c
end

local size = tonumber(arg[1]) or 19
local whole = generate(10 * size, function(i, j) return (i * j + i) % 19 - 9 end)
print(textbook(whole, whole)[3][7])
local real = generate(15 * size, function(i, j) return (i - j) * (i + j - 2) / 1e4 end)
print(string.format("%.6f", by_transpose(real, real)[8][5]))
local n, flat = 12 * size, {}
for i = 0, n * n - 1 do flat[i] = i % 13 / 8 end
print(string.format("%.6f", flat_product(flat, flat, n)[n + 1]))
