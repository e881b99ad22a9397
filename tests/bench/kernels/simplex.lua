-- Random linear programs are solved by the simplex method, on a dense tableau.
local state = 1947
local function random()
  state = state * 16807 % 2147483647
  return state / 2147483647
end

local function pivot(tableau, row, column)
  local chosen = tableau[row]
  local scale = 1 / chosen[column]
  for j = 1, #chosen do chosen[j] = chosen[j] * scale end
  for i, other in ipairs(tableau) do
    local factor = other[column]
    if i ~= row and factor ~= 0 then
      for j = 1, #other do other[j] = other[j] - factor * chosen[j] end
    end
  end
end

local function maximise(tableau)
  local costs = tableau[#tableau]
  while true do
    local column, row, least = 1, nil, math.huge
    for j = 2, #costs - 1 do
      if costs[j] < costs[column] then column = j end
    end
    if costs[column] > -1e-9 then return costs[#costs] end
    for i = 1, #tableau - 1 do
      local entry = tableau[i][column]
      if entry > 1e-9 and tableau[i][#costs] / entry < least then row, least = i, tableau[i][#costs] / entry end
    end
    pivot(tableau, row, column)
  end
end

local rounds = tonumber(arg[1]) or 70
local n, total = math.min(60, 10 * rounds), 0
for _ = 1, rounds do
  local tableau = {}
  for i = 1, n + 1 do
    local row = {}
    for j = 1, n do row[j] = i <= n and random() or -1 - random() / 4 end
    for j = 1, n do row[n + j] = i == j and 1 or 0 end
    row[2 * n + 1] = i <= n and 10 + random() or 0
    tableau[i] = row
  end
  total = total + maximise(tableau)
end
print(("%.5f"):format(total))
