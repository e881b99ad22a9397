-- Dynamic programming: edit distance over a whole table, a knapsack, ways to give change, and all
-- shortest paths, where a missing road is math.huge.
local min, max = math.min, math.max

local seed = 99
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local function strand(length)
  local letters = {}
  for i = 1, length do letters[i] = string.char(96 + random(4)) end
  return table.concat(letters)
end

local function edit_distance(s, t)
  local d = {}
  for i = 0, #s do d[i] = { [0] = i } end
  for j = 0, #t do d[0][j] = j end
  for i = 1, #s do
    for j = 1, #t do
      local cost = s:byte(i) == t:byte(j) and 0 or 1
      d[i][j] = min(d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + cost)
    end
  end
  return d[#s][#t]
end

local function knapsack(items, capacity)
  local best = {}
  for w = 0, capacity do best[w] = 0 end
  for _, item in ipairs(items) do
    for w = capacity, item.weight, -1 do best[w] = max(best[w], best[w - item.weight] + item.value) end
  end
  return best[capacity]
end

local function ways_to_pay(amount, coins)
  local ways = { [0] = 1 }
  for _, coin in ipairs(coins) do
    for sum = coin, amount do ways[sum] = ((ways[sum] or 0) + (ways[sum - coin] or 0)) % 1000000007 end
  end
  return ways[amount]
end

local function shortest_paths(n)
  local d = {}
  for i = 1, n do
    d[i] = {}
    for j = 1, n do d[i][j] = (j == i % n + 1 or random(8) == 1) and random(100) or math.huge end
  end
  for k = 1, n do
    for i = 1, n do
      for j = 1, n do
        if d[i][k] + d[k][j] < d[i][j] then d[i][j] = d[i][k] + d[k][j] end
      end
    end
  end
  return d[1][n]
end

local edits, worth, ways, miles = 0, 0, 0, 0
for round = 1, tonumber(arg[1]) or 36 do
  local items = {}
  for i = 1, 60 do items[i] = { weight = random(120), value = random(500) } end
  edits = edits + edit_distance(strand(200), strand(220))
  worth = worth + knapsack(items, 2000)
  ways = ways + ways_to_pay(20000 + round, { 1, 2, 5, 10, 20, 50, 100, 200 })
  miles = miles + shortest_paths(60)
end
print(edits, worth, ways, miles)
