-- A segment tree with lazy additions answers random sums over ranges, recursively.
local function add(tree, pending, node, low, high, from, to, amount)
  if to < low or high < from then return end
  if from <= low and high <= to then
    pending[node] = pending[node] + amount
  else
    local middle = math.floor((low + high) / 2)
    add(tree, pending, 2 * node, low, middle, from, to, amount)
    add(tree, pending, 2 * node + 1, middle + 1, high, from, to, amount)
  end
  tree[node] = tree[node] + amount * (math.min(high, to) - math.max(low, from) + 1)
end

local function sum(tree, pending, node, low, high, from, to)
  if to < low or high < from then return 0 end
  if from <= low and high <= to then return tree[node] end
  local middle = math.floor((low + high) / 2)
  return pending[node] * (math.min(high, to) - math.max(low, from) + 1)
    + sum(tree, pending, 2 * node, low, middle, from, to)
    + sum(tree, pending, 2 * node + 1, middle + 1, high, from, to)
end

local size = tonumber(arg[1]) or 500
local n, state, checksum = 100 * size, 4242, 0
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end
local tree, pending = {}, {}
for node = 1, 4 * n do tree[node], pending[node] = 0, 0 end
for _ = 1, 180 * size do
  local from, to = random(n), random(n)
  if from > to then from, to = to, from end
  if random(2) == 1 then
    add(tree, pending, 1, 1, n, from, to, random(9))
  else
    checksum = (checksum + sum(tree, pending, 1, 1, n, from, to)) % 1000003
  end
end
print(checksum)
