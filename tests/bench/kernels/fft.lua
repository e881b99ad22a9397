-- Forward and inverse Fourier transforms in place, on one array of interleaved real and imaginary
-- parts. Ported from C: offsets count from zero, and each subscript adds one.
local sin, pi, floor = math.sin, math.pi, math.floor

local function reverse_bits(data, n)
  local j = 0
  for i = 0, n - 2 do
    if i < j then
      local a, b = 2 * i + 1, 2 * j + 1
      data[a], data[b] = data[b], data[a]
      data[a + 1], data[b + 1] = data[b + 1], data[a + 1]
    end
    local k = n / 2
    while k <= j do
      j = j - k
      k = k / 2
    end
    j = j + k
  end
end

local function transform(data, direction)
  local n = floor(#data / 2)
  reverse_bits(data, n)
  local half = 1
  while half < n do
    local theta = direction * pi / half
    local s, t = sin(theta), sin(theta / 2)
    local s2 = 2 * t * t
    local wr, wi = 1, 0
    for a = 0, half - 1 do
      for b = a, n - 1, 2 * half do
        local i, j = 2 * b, 2 * (b + half)
        local zr, zi = data[j + 1], data[j + 2]
        local dr, di = wr * zr - wi * zi, wr * zi + wi * zr
        local ur, ui = data[i + 1], data[i + 2]
        data[j + 1], data[j + 2] = ur - dr, ui - di
        data[i + 1], data[i + 2] = ur + dr, ui + di
      end
      wr, wi = wr - s * wi - s2 * wr, wi + s * wr - s2 * wi
    end
    half = half * 2
  end
end

local function inverse(data)
  transform(data, 1)
  local scale = 2 / #data
  for i = 1, #data do data[i] = data[i] * scale end
end

local function run(points, cycles)
  local data = {}
  for i = 1, 2 * points do data[i] = i * 7919 % 1009 / 1009 end
  local peak = 0
  for _ = 1, cycles do
    transform(data, -1)
    peak = peak + data[7]
    inverse(data)
  end
  print(string.format("%d points: %.6f %.6f", points, peak, data[101]))
end

local size = tonumber(arg[1]) or 100
run(1024, 5 * size)
run(32768, floor(size / 10))
