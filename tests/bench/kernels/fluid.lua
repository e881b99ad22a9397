-- Flow past a cylinder by the lattice Boltzmann method: nine flat arrays indexed from 0, one for
-- each direction.
local W, H, OMEGA = 80, 32, 1.2
local EX = { [0] = 0, 1, 0, -1, 0, 1, -1, -1, 1 }
local EY = { [0] = 0, 0, 1, 0, -1, 1, 1, -1, -1 }
local OPPOSITE = { [0] = 0, 3, 4, 1, 2, 7, 8, 5, 6 }
local WEIGHT = { [0] = 4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36 }

local function equilibrium(d, density, ux, uy)
  local along = 3 * (EX[d] * ux + EY[d] * uy)
  return WEIGHT[d] * density * (1 + along + along * along / 2 - 1.5 * (ux * ux + uy * uy))
end

local f, streamed, solid = {}, {}, {}
for d = 0, 8 do
  f[d], streamed[d] = {}, {}
  for cell = 0, W * H - 1 do f[d][cell], streamed[d][cell] = equilibrium(d, 1, 0.08, 0), 0 end
end
for y = 0, H - 1 do
  for x = 0, W - 1 do solid[y * W + x] = (x - 20) ^ 2 + (y - 15) ^ 2 < 25 end
end

local function moments(cell)
  local density, px, py = 0, 0, 0
  for d = 0, 8 do
    local amount = f[d][cell]
    density, px, py = density + amount, px + EX[d] * amount, py + EY[d] * amount
  end
  return density, px / density, py / density
end

local function collide()
  for cell = 0, W * H - 1 do
    if not solid[cell] then
      local density, ux, uy = moments(cell)
      for d = 0, 8 do
        local lane = f[d]
        lane[cell] = lane[cell] + OMEGA * (equilibrium(d, density, ux, uy) - lane[cell])
      end
    end
  end
end

local function stream()
  for d = 0, 8 do
    local from, back, to, dx, dy = f[d], f[OPPOSITE[d]], streamed[d], EX[d], EY[d]
    for y = 0, H - 1 do
      local row = (y - dy) % H * W
      for x = 0, W - 1 do
        local source, cell = row + (x - dx) % W, y * W + x
        if solid[source] then to[cell] = back[cell] else to[cell] = from[source] end
      end
    end
  end
  f, streamed = streamed, f
end

for _ = 1, tonumber(arg[1]) or 200 do
  collide()
  stream()
end
print(string.format("%.8f %.8f %.8f", moments(12 * W + 28)))
