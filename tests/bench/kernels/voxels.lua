-- Three-dimensional grids indexed from 0: diffusion on nested tables, and a count of exposed faces
-- in a large volume that is one flat array behind accessors.
local function cube(n, value)
  local c = {}
  for x = 0, n - 1 do
    c[x] = {}
    for y = 0, n - 1 do
      c[x][y] = {}
      for z = 0, n - 1 do c[x][y][z] = value end
    end
  end
  return c
end

local function diffuse(from, to, n)
  for x = 1, n - 2 do
    for y = 1, n - 2 do
      for z = 1, n - 2 do
        local around = from[x - 1][y][z] + from[x + 1][y][z] + from[x][y - 1][z] + from[x][y + 1][z]
          + from[x][y][z - 1] + from[x][y][z + 1]
        to[x][y][z] = 0.4 * from[x][y][z] + 0.1 * around
      end
    end
  end
end

local Volume = {}
Volume.__index = Volume

function Volume.new(nx, ny, nz)
  local cells = {}
  for i = 0, nx * ny * nz - 1 do cells[i] = 0 end
  return setmetatable({ nx = nx, ny = ny, nz = nz, cells = cells }, Volume)
end

function Volume:get(x, y, z) return self.cells[(z * self.ny + y) * self.nx + x] end
function Volume:set(x, y, z, value) self.cells[(z * self.ny + y) * self.nx + x] = value end

function Volume:each(visit)
  for z = 0, self.nz - 1 do
    for y = 0, self.ny - 1 do
      for x = 0, self.nx - 1 do visit(x, y, z) end
    end
  end
end

local size = tonumber(arg[1]) or 60
local a, b = cube(32, 0.0), cube(32, 0.0)
a[16][16][16] = 1e6
for _ = 1, 2 * size do
  diffuse(a, b, 32)
  a, b = b, a
end

local world, faces = Volume.new(100, 100, 2 * size), 0
world:each(function(x, y, z)
  if (x * x + 3 * y + z * x) % 11 < 4 then world:set(x, y, z, 1) end
end)
world:each(function(x, y, z)
  local here = world:get(x, y, z)
  if x > 0 and world:get(x - 1, y, z) ~= here then faces = faces + 1 end
  if y > 0 and world:get(x, y - 1, z) ~= here then faces = faces + 1 end
  if z > 0 and world:get(x, y, z - 1) ~= here then faces = faces + 1 end
end)
print(("%.6f %d"):format(a[15][16][17], faces))
