-- Conway's Game of Life on a torus, as a class with two boards that change places.
local Life = {}
Life.__index = Life

local function board(width, height)
  local rows = {}
  for y = 1, height do
    rows[y] = {}
    for x = 1, width do rows[y][x] = 0 end
  end
  return rows
end

function Life.new(width, height)
  return setmetatable({ w = width, h = height, cells = board(width, height), spare = board(width, height) }, Life)
end

function Life:step()
  local cells = self.cells
  for y = 1, self.h do
    local above, row, below = cells[(y - 2) % self.h + 1], cells[y], cells[y % self.h + 1]
    for x = 1, self.w do
      local left, right = (x - 2) % self.w + 1, x % self.w + 1
      local neighbours = above[left] + above[x] + above[right] + row[left] + row[right]
        + below[left] + below[x] + below[right]
      self.spare[y][x] = (neighbours == 3 or (neighbours == 2 and row[x] == 1)) and 1 or 0
    end
  end
  self.cells, self.spare = self.spare, cells
end

function Life:population()
  local count = 0
  for _, row in ipairs(self.cells) do
    for _, cell in ipairs(row) do count = count + cell end
  end
  return count
end

local game, seed = Life.new(96, 64), 2024
for y = 1, game.h do
  for x = 1, game.w do
    seed = seed * 16807 % 2147483647
    if seed % 100 < 35 then game.cells[y][x] = 1 end
  end
end

local lives = 0
for _ = 1, tonumber(arg[1]) or 320 do
  for _ = 1, 5 do game:step() end
  lives = lives + game:population()
end
print(game:population(), lives)
