-- Delivery rounds: towns {x, y} are grouped by k-means, and each group's tour is shortened by
-- reversing stretches of it.
local state = 2718
local function random(scale)
  state = math.fmod(state * 16807, 2147483647)
  return scale * state / 2147483647
end

local function squared_distance(a, b)
  local sum = 0
  for axis = 1, #a do sum = sum + (a[axis] - b[axis]) ^ 2 end
  return sum
end

local function cluster(towns, k)
  local centres, groups = {}, nil
  for c = 1, k do centres[c] = towns[c] end
  for _ = 1, 8 do
    groups = {}
    for c = 1, k do groups[c] = {} end
    for _, town in ipairs(towns) do
      local nearest, least = 0, math.huge
      for c, centre in ipairs(centres) do
        local d = squared_distance(town, centre)
        if d < least then nearest, least = c, d end
      end
      table.insert(groups[nearest], town)
    end
    for c, group in ipairs(groups) do
      local x, y = 0, 0
      for _, town in ipairs(group) do x, y = x + town[1], y + town[2] end
      centres[c] = { x / #group, y / #group }
    end
  end
  return groups
end

local function shortest_round(towns)
  local n, d, order = #towns, {}, {}
  for i = 1, n do
    d[i], order[i] = {}, i
    for j = 1, n do d[i][j] = math.floor(math.sqrt(squared_distance(towns[i], towns[j])) + 0.5) end
  end
  local improved = true
  while improved do
    improved = false
    for i = 1, n - 2 do
      for j = i + 2, n do
        local a, b, c, e = order[i], order[i + 1], order[j], order[j % n + 1]
        if d[a][c] + d[b][e] < d[a][b] + d[c][e] then
          for step = 0, math.floor((j - i) / 2) - 1 do
            order[i + 1 + step], order[j - step] = order[j - step], order[i + 1 + step]
          end
          improved = true
        end
      end
    end
  end
  local length = 0
  for i = 1, n do length = length + d[order[i]][order[i % n + 1]] end
  return length
end

local total = 0
for _ = 1, tonumber(arg[1]) or 38 do
  local towns = {}
  for i = 1, 600 do towns[i] = { random(5000), random(3000) } end
  for _, group in ipairs(cluster(towns, 6)) do total = total + shortest_round(group) end
end
print(total)
