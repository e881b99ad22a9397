-- Grains fall on the middle of a grid. A cell with four topples, and a stack holds those that may.
local grains = 50 * (tonumber(arg[1]) or 220)
local radius = math.floor(math.sqrt(grains) / 2) + 3
local grid, stack, top, topples = {}, {}, 0, 0
for x = -radius, radius do
  grid[x + radius] = {}
  for y = 0, 2 * radius do grid[x + radius][y] = 0 end
end

local function drop(x, y)
  local column = grid[x]
  column[y] = column[y] + 1
  if column[y] % 4 == 0 then stack[top + 1], stack[top + 2], top = x, y, top + 2 end
end

for _ = 1, grains do
  drop(radius, radius)
  while top > 0 do
    local x, y = stack[top - 1], stack[top]
    top, topples = top - 2, topples + 1
    grid[x][y] = grid[x][y] - 4
    drop(x - 1, y)
    drop(x + 1, y)
    drop(x, y - 1)
    drop(x, y + 1)
  end
end
print(topples, grid[radius][radius + 1])
