-- Wind in a channel by the lattice Boltzmann method, with nine populations in each cell.
local steps = tonumber(arg[1]) or 150
local width, height = math.min(80, 12 * steps), math.min(30, 8 * steps)
local EAST, NORTH = { 0, 1, 0, -1, 0, 1, -1, -1, 1 }, { 0, 0, 1, 0, -1, 1, 1, -1, -1 }
local WEIGHTS, OPPOSITE = { 4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36 }, { 1, 4, 5, 2, 3, 8, 9, 6, 7 }

local function new_lattice()
  local lattice = {}
  for y = 1, height do
    lattice[y] = {}
    for x = 1, width do
      lattice[y][x] = {}
      for k = 1, 9 do lattice[y][x][k] = WEIGHTS[k] * (1 + 0.3 * EAST[k]) end
    end
  end
  return lattice
end

local cells, streamed, momentum = new_lattice(), new_lattice(), 0
for _ = 1, steps do
  momentum = 0
  for y = 1, height do
    for x = 1, width do
      local cell, density, u, v = cells[y][x], 0, 0, 0
      for k = 1, 9 do density, u, v = density + cell[k], u + EAST[k] * cell[k], v + NORTH[k] * cell[k] end
      momentum, u, v = momentum + u, u / density, v / density
      for k = 1, 9 do
        local along = 3 * (EAST[k] * u + NORTH[k] * v)
        local balanced = WEIGHTS[k] * density * (1 + along + along * along / 2 - 1.5 * (u * u + v * v))
        local relaxed, row = cell[k] + 1.2 * (balanced - cell[k]), streamed[y + NORTH[k]]
        if row then row[(x + EAST[k] - 1) % width + 1][k] = relaxed else streamed[y][x][OPPOSITE[k]] = relaxed end
      end
    end
  end
  cells, streamed = streamed, cells
end
print(("%.6f"):format(momentum))
