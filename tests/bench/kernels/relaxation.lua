-- Finds the potential between two electrodes, by successive over-relaxation and by Jacobi's method.
local function grid(rows, columns)
  local G = {}
  for y = 1, rows do
    local row = {}
    for x = 1, columns do row[x] = 0 end
    row[1], row[columns] = 100, -50
    G[y] = row
  end
  return G
end

local function over_relax(G, rows, columns, omega, sweeps)
  local quarter, rest = omega * 0.25, 1.0 - omega
  for _ = 1, sweeps do
    for y = 2, rows - 1 do
      local up, here, down = G[y - 1], G[y], G[y + 1]
      for x = 2, columns - 1 do
        here[x] = quarter * (up[x] + down[x] + here[x - 1] + here[x + 1]) + rest * here[x]
      end
    end
  end
  return G
end

local function jacobi(old, new, sweeps)
  local change
  for _ = 1, sweeps do
    change = 0
    for y = 2, #old - 1 do
      for x = 2, #old[y] - 1 do
        new[y][x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4
        change = change + (new[y][x] - old[y][x]) ^ 2
      end
    end
    old, new = new, old
  end
  return old, change
end

local size = tonumber(arg[1]) or 100
local fast = over_relax(grid(120, 120), 120, 120, 1.25, 10 * size)
local slow, change = jacobi(grid(100, 100), grid(100, 100), 4 * size)
print(string.format("%.8f %.8f %.8f", fast[60][5], slow[50][3], change))
