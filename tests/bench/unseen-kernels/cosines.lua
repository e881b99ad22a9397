-- Blocks of 8 by 8 pixels go through the discrete cosine transform, are quantised, and come back.
local basis, transposed = {}, {}
for u = 0, 7 do basis[u], transposed[u] = {}, {} end
for u = 0, 7 do
  for x = 0, 7 do
    basis[u][x] = math.cos((2 * x + 1) * u * math.pi / 16) * (u == 0 and math.sqrt(1 / 8) or 0.5)
    transposed[x][u] = basis[u][x]
  end
end

-- Transforms each row, and writes it as a column.
local function pass(matrix, from, to)
  for row = 0, 7 do
    for u = 0, 7 do
      local sum, weights = 0, matrix[u]
      for x = 0, 7 do sum = sum + weights[x] * from[8 * row + x] end
      to[8 * u + row] = sum
    end
  end
end

local pixels, work, coefficients, state, zeros, squared_error = {}, {}, {}, 1992, 0, 0
for block = 1, 5 * (tonumber(arg[1]) or 2500) do
  for i = 0, 63 do
    state = state * 16807 % 2147483647
    pixels[i] = (block + 3 * i) % 200 + state % 24 - 128
  end
  pass(basis, pixels, work)
  pass(basis, work, coefficients)
  for i = 0, 63 do
    local step = 6 + i % 8 * 3 + i / 4
    local level = math.floor(coefficients[i] / step + 0.5)
    if level == 0 then zeros = zeros + 1 end
    coefficients[i] = level * step
  end
  pass(transposed, coefficients, work)
  pass(transposed, work, coefficients)
  for i = 0, 63 do squared_error = squared_error + (coefficients[i] - pixels[i]) ^ 2 end
end
print(zeros, ("%.1f"):format(squared_error))
