-- The cheapest way to give jobs to workers, by the Hungarian method with potentials.
local function assign(cost, n)
  local row_potential, column_potential, owner, way = {}, {}, {}, {}
  for i = 0, n do row_potential[i], column_potential[i], owner[i], way[i] = 0, 0, 0, 0 end
  for worker = 1, n do
    local column, slack, used = 0, {}, {}
    for j = 0, n do slack[j], used[j] = 1000000000, false end
    owner[0] = worker
    repeat
      used[column] = true
      local row, delta, next_column = owner[column], 1000000000, 0
      for j = 1, n do
        if not used[j] then
          local reduced = cost[row][j] - row_potential[row] - column_potential[j]
          if reduced < slack[j] then slack[j], way[j] = reduced, column end
          if slack[j] < delta then delta, next_column = slack[j], j end
        end
      end
      for j = 0, n do
        if used[j] then
          row_potential[owner[j]], column_potential[j] = row_potential[owner[j]] + delta, column_potential[j] - delta
        else
          slack[j] = slack[j] - delta
        end
      end
      column = next_column
    until owner[column] == 0
    while column ~= 0 do owner[column], column = owner[way[column]], way[column] end
  end
  return -column_potential[0]
end

local rounds, state, total = tonumber(arg[1]) or 20, 1955, 0
local n = math.min(200, 15 * rounds)
for _ = 1, rounds do
  local cost = {}
  for i = 1, n do
    cost[i] = {}
    for j = 1, n do
      state = state * 16807 % 2147483647
      cost[i][j] = state % 10000
    end
  end
  total = total + assign(cost, n)
end
print(total)
