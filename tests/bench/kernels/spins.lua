-- Ising's model of a magnet on a torus, sampled by Metropolis' rule at several temperatures.
local state = 12345
local function random()
  state = state * 48271 % 2147483647
  return state / 2147483647
end

local function sweep(grid, n, temperature)
  for y = 1, n do
    local row, above, below = grid[y], grid[(y - 2) % n + 1], grid[y % n + 1]
    for x = 1, n do
      local cost = 2 * row[x] * (above[x] + below[x] + row[(x - 2) % n + 1] + row[x % n + 1])
      if cost <= 0 or random() < math.exp(-cost / temperature) then row[x] = -row[x] end
    end
  end
end

local sweeps = tonumber(arg[1]) or 120
local n = math.min(96, 12 * sweeps)
for _, temperature in ipairs { 1.5, 2.25, 3.0, 4.5 } do
  local grid, magnetisation = {}, 0
  for y = 1, n do
    grid[y] = {}
    for x = 1, n do grid[y][x] = 1 end
  end
  for _ = 1, sweeps do sweep(grid, n, temperature) end
  for y = 1, n do
    for x = 1, n do magnetisation = magnetisation + grid[y][x] end
  end
  print(magnetisation)
end
