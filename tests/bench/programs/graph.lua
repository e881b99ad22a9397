-- Runs graph algorithms over a road map held as node and edge objects: a large, long-lived heap.
local Graph = {}
Graph.__index = Graph

function Graph.new()
  return setmetatable({ nodes = {}, edge_count = 0 }, Graph)
end

function Graph:add_node(x, y)
  local node = { id = #self.nodes + 1, x = x, y = y, edges = {} }
  self.nodes[node.id] = node
  return node
end

function Graph:connect(from, to, cost)
  from.edges[#from.edges + 1] = { to = to, cost = cost }
  self.edge_count = self.edge_count + 1
end

-- A grid of streets, some of them one-way or closed, with a few long roads.
local function build_map(width, height)
  local graph, seed = Graph.new(), 7
  local function roll(sides)
    seed = seed * 48271 % 2147483647
    return seed % sides + 1
  end
  local function street(a, b)
    local kind, cost = roll(10), 10 + roll(20)
    if kind > 2 then graph:connect(a, b, cost) end
    if kind > 1 and kind < 10 then graph:connect(b, a, cost) end
  end

  local nodes = graph.nodes
  for y = 1, height do
    for x = 1, width do
      local node = graph:add_node(x, y)
      if x > 1 then street(nodes[node.id - 1], node) end
      if y > 1 then street(nodes[node.id - width], node) end
    end
  end
  for _ = 1, width do
    local a, b = nodes[roll(#nodes)], nodes[roll(#nodes)]
    graph:connect(a, b, 10 * (math.abs(a.x - b.x) + math.abs(a.y - b.y)))
  end
  return graph
end

local Heap = {}
Heap.__index = Heap

function Heap.new()
  return setmetatable({ keys = {}, values = {}, size = 0 }, Heap)
end

function Heap:swap(i, j)
  local keys, values = self.keys, self.values
  keys[i], keys[j] = keys[j], keys[i]
  values[i], values[j] = values[j], values[i]
end

function Heap:push(key, value)
  local i = self.size + 1
  self.size, self.keys[i], self.values[i] = i, key, value
  while i > 1 do
    local parent = math.floor(i / 2)
    if self.keys[parent] <= key then break end
    self:swap(i, parent)
    i = parent
  end
end

function Heap:pop()
  local keys, size = self.keys, self.size
  local key, value = keys[1], self.values[1]
  self:swap(1, size)
  keys[size], self.values[size] = nil, nil
  size = size - 1
  self.size = size
  local i = 1
  while true do
    local least, left, right = i, 2 * i, 2 * i + 1
    if left <= size and keys[left] < keys[least] then least = left end
    if right <= size and keys[right] < keys[least] then least = right end
    if least == i then return key, value end
    self:swap(i, least)
    i = least
  end
end

function Graph:hops_from(start)
  local hops, frontier, farthest = { [start.id] = 0 }, { start }, 0
  while #frontier > 0 do
    local following = {}
    farthest = farthest + 1
    for _, node in ipairs(frontier) do
      for _, edge in ipairs(node.edges) do
        if not hops[edge.to.id] then
          hops[edge.to.id] = farthest
          following[#following + 1] = edge.to
        end
      end
    end
    frontier = following
  end
  return farthest - 1
end

-- Dijkstra's algorithm, keyed by the node objects themselves.
function Graph:distances_from(start, limit)
  local distance, heap, reached, total = { [start] = 0 }, Heap.new(), 0, 0
  heap:push(0, start)
  while heap.size > 0 do
    local so_far, node = heap:pop()
    if so_far > limit then break end
    if so_far == distance[node] then
      reached, total = reached + 1, total + so_far
      for _, edge in ipairs(node.edges) do
        local known, candidate = distance[edge.to], so_far + edge.cost
        if not known or candidate < known then
          distance[edge.to] = candidate
          heap:push(candidate, edge.to)
        end
      end
    end
  end
  return reached, total
end

-- Tarjan's algorithm, with its own stack since the paths are very long.
function Graph:count_strong_components()
  local order, low, open, pending = {}, {}, {}, {}
  local visited, components = 0, 0
  for id = 1, #self.nodes do order[id], low[id], open[id] = 0, 0, false end

  local function enter(node)
    visited = visited + 1
    order[node.id], low[node.id], open[node.id] = visited, visited, true
    table.insert(pending, node.id)
    return { node = node, next_edge = 1 }
  end

  for _, root in ipairs(self.nodes) do
    local path = order[root.id] == 0 and { enter(root) }
    while path and #path > 0 do
      local step = path[#path]
      local id, edge = step.node.id, step.node.edges[step.next_edge]
      step.next_edge = step.next_edge + 1
      if not edge then
        path[#path] = nil
        if low[id] == order[id] then
          components = components + 1
          repeat
            local member = table.remove(pending)
            open[member] = false
          until member == id
        else
          local parent = path[#path].node.id
          low[parent] = math.min(low[parent], low[id])
        end
      elseif order[edge.to.id] == 0 then
        path[#path + 1] = enter(edge.to)
      elseif open[edge.to.id] then
        low[id] = math.min(low[id], order[edge.to.id])
      end
    end
  end
  return components
end

function Graph:count_districts(max_cost)
  local leader, districts = {}, #self.nodes
  for id = 1, districts do leader[id] = id end
  local function find(id)
    while leader[id] ~= id do
      leader[id] = leader[leader[id]]
      id = leader[id]
    end
    return id
  end
  for _, node in ipairs(self.nodes) do
    for _, edge in ipairs(node.edges) do
      if edge.cost <= max_cost then
        local a, b = find(node.id), find(edge.to.id)
        if a ~= b then leader[b], districts = a, districts - 1 end
      end
    end
  end
  return districts
end

local map = build_map(500, 4 * (tonumber(arg[1]) or 80))
local middle = map.nodes[math.floor(#map.nodes / 2) + 250]
print("nodes", #map.nodes, "edges", map.edge_count)
print("hops", map:hops_from(middle))
print("reached", map:distances_from(middle, 2500))
print("components", map:count_strong_components())
print("districts", map:count_districts(20))
