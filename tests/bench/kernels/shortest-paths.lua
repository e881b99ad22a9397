-- All shortest paths by Floyd and Warshall's method, in flat arrays indexed from 0, with the routes.
local state = 99
local function random(limit)
  state = state * 48271 % 2147483647
  return state % limit
end

local n = 10 + (tonumber(arg[1]) or 310)
local FAR = 1000000000
local distance, following = {}, {}
for i = 0, n * n - 1 do distance[i], following[i] = FAR, -1 end
for from = 0, n - 1 do
  for _ = 1, 6 do
    local to = random(n)
    distance[from * n + to], following[from * n + to] = 1 + random(100), to
  end
  distance[from * n + from], following[from * n + from] = 0, from
end

for via = 0, n - 1 do
  for from = 0, n - 1 do
    local first = distance[from * n + via]
    for to = 0, n - 1 do
      local length = first + distance[via * n + to]
      if length < distance[from * n + to] then
        distance[from * n + to] = length
        following[from * n + to] = following[from * n + via]
      end
    end
  end
end

local total, hops = 0, 0
for from = 0, n - 1 do
  for to = 0, n - 1 do
    if distance[from * n + to] < FAR then
      total = total + distance[from * n + to]
      local at = from
      while at ~= to do at, hops = following[at * n + to], hops + 1 end
    end
  end
end
print(total, hops)
