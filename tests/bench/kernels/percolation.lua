-- Opens the sites of a square lattice at random until one cluster spans it, with union-find, and
-- then measures the shortest way across by breadth-first search.
local SIDE = 100
local SITES = SIDE * SIDE
local TOP, BOTTOM = SITES + 1, SITES + 2
local parent, weight, seed = {}, {}, 5

local function find(site)
  while parent[site] ~= site do
    parent[site] = parent[parent[site]]
    site = parent[site]
  end
  return site
end

local function union(a, b)
  a, b = find(a), find(b)
  if a == b then return end
  if weight[a] < weight[b] then a, b = b, a end
  parent[b], weight[a] = a, weight[a] + weight[b]
end

local function shuffled_sites()
  local order = {}
  for i = 1, SITES do
    seed = seed * 48271 % 2147483647
    local j = seed % i + 1
    order[i] = order[j]
    order[j] = i
  end
  return order
end

local function percolate()
  local open, count = {}, 0
  for site = 1, BOTTOM do parent[site], weight[site], open[site] = site, 1, false end
  for _, site in ipairs(shuffled_sites()) do
    open[site], count = true, count + 1
    if site <= SIDE then union(site, TOP) elseif open[site - SIDE] then union(site, site - SIDE) end
    if site > SITES - SIDE then union(site, BOTTOM) elseif open[site + SIDE] then union(site, site + SIDE) end
    if site % SIDE ~= 1 and open[site - 1] then union(site, site - 1) end
    if site % SIDE ~= 0 and open[site + 1] then union(site, site + 1) end
    if find(TOP) == find(BOTTOM) then break end
  end
  return open, count
end

local function crossing(open)
  local queue, head, distance = {}, 1, {}
  local function visit(site, steps)
    if open[site] and not distance[site] then distance[site], queue[#queue + 1] = steps, site end
  end
  for site = 1, SIDE do visit(site, 1) end
  while true do
    local site = queue[head]
    local steps = distance[site] + 1
    if site > SITES - SIDE then return steps end
    visit(site - SIDE, steps)
    visit(site + SIDE, steps)
    if site % SIDE ~= 1 then visit(site - 1, steps) end
    if site % SIDE ~= 0 then visit(site + 1, steps) end
    head = head + 1
  end
end

local trials, opened, length = tonumber(arg[1]) or 190, 0, 0
for _ = 1, trials do
  local open, count = percolate()
  opened, length = opened + count, length + crossing(open)
end
print(string.format("%.5f %d", opened / trials / SITES, length))
