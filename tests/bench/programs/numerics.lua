-- Float loops over arrays: a matrix product, heat flow, a Fourier transform and a Julia set.
local function matrix(size, entry)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do rows[i][j] = entry(i, j) end
  end
  return rows
end

local function multiply(a, b)
  return matrix(#a, function(i, j)
    local row, sum = a[i], 0.0
    for k = 1, #row do sum = sum + row[k] * b[k][j] end
    return sum
  end)
end

local function relax(plate, sweeps)
  for _ = 1, sweeps do
    for i = 2, #plate - 1 do
      local above, row, below = plate[i - 1], plate[i], plate[i + 1]
      for j = 2, #row - 1 do
        row[j] = 0.25 * (above[j] + below[j] + row[j - 1] + row[j + 1])
      end
    end
  end
  return plate
end

-- In place, on arrays indexed from zero; leaves the frequencies in bit-reversed order.
local function fourier(real, imaginary, size)
  local span = size
  while span > 1 do
    local half = math.floor(span / 2)
    for offset = 0, half - 1 do
      local angle = -2 * math.pi * offset / span
      local cosine, sine = math.cos(angle), math.sin(angle)
      for low = offset, size - 1, span do
        local high = low + half
        local x, y = real[low] - real[high], imaginary[low] - imaginary[high]
        real[low], imaginary[low] = real[low] + real[high], imaginary[low] + imaginary[high]
        real[high], imaginary[high] = x * cosine - y * sine, x * sine + y * cosine
      end
    end
    span = half
  end
end

local function julia_steps(size, cx, cy)
  local steps = 0
  for row = 1, size do
    for column = 1, size do
      local x, y, n = 3 * column / size - 1.5, 2 * row / size - 1, 0
      while n < 100 and x * x + y * y < 4 do
        x, y, n = x * x - y * y + cx, 2 * x * y + cy, n + 1
      end
      steps = steps + n
    end
  end
  return steps
end

local product, heat, power, steps = 0, 0, 0, 0
for round = 1, tonumber(arg[1]) or 28 do
  local a = matrix(90, function(i, j) return (i - j) / (i + j + round) end)
  product = product + multiply(a, a)[7][11]

  heat = heat + relax(matrix(80, function(i) return i == 1 and 100.0 or 0.0 end), 50 + round)[6][40]

  local real, imaginary = {}, {}
  for i = 0, 8191 do real[i], imaginary[i] = i * round % 17 / 17, 0.0 end
  fourier(real, imaginary, 8192)
  power = power + math.sqrt(real[3] * real[3] + imaginary[3] * imaginary[3])

  steps = steps + julia_steps(100, -0.8, 0.15 + round / 1000)
end
print(("%.6f %.6f %.6f %d"):format(product, heat, power, steps))
