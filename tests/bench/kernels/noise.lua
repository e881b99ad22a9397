-- Terrain from octaves of gradient noise, as games make it: many small functions on floats, and a
-- permutation table indexed from 0.
local noise = { permutation = {} }

function noise.seed(seed)
  local p = noise.permutation
  for i = 0, 255 do p[i] = i end
  for i = 255, 1, -1 do
    seed = (seed * 9301 + 49297) % 233280
    local j = math.floor(seed / 233280 * (i + 1))
    p[i], p[j] = p[j], p[i]
  end
  for i = 0, 255 do p[256 + i] = p[i] end
end

local GRADIENTS = { { 1, 1 }, { -1, 1 }, { 1, -1 }, { -1, -1 }, { 1.4, 0 }, { -1.4, 0 }, { 0, 1.4 }, { 0, -1.4 } }

local function fade(t) return t * t * t * (t * (t * 6 - 15) + 10) end
local function lerp(a, b, t) return a + (b - a) * t end
local function clamp(x, low, high) return math.max(low, math.min(high, x)) end

local function slope(hash, x, y)
  local g = GRADIENTS[hash % 8 + 1]
  return g[1] * x + g[2] * y
end

function noise.at(x, y)
  local p = noise.permutation
  local column, row = math.floor(x) % 256, math.floor(y) % 256
  x, y = x % 1, y % 1
  local a, b, u = p[column] + row, p[column + 1] + row, fade(x)
  return lerp(
    lerp(slope(p[a], x, y), slope(p[b], x - 1, y), u),
    lerp(slope(p[a + 1], x, y - 1), slope(p[b + 1], x - 1, y - 1), u),
    fade(y))
end

function noise.fractal(x, y, octaves)
  local sum, amplitude, frequency = 0, 1, 1
  for _ = 1, octaves or 4 do
    sum = sum + amplitude * noise.at(x * frequency, y * frequency)
    amplitude, frequency = amplitude / 2, frequency * 2
  end
  return sum
end

noise.seed(1979)
local bands = { 0, 0, 0, 0, 0, 0 }
for y = 1, 4 * (tonumber(arg[1]) or 200) do
  for x = -200, 199 do
    local warp = noise.at(x / 91, y / 91)
    local band = clamp(math.floor(3 * noise.fractal(x / 37 + warp, y / 37) + 4), 1, 6)
    bands[band] = bands[band] + 1
  end
end
print(table.concat(bands, " "))
