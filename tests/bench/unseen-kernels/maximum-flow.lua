-- The greatest flow through layered networks, by Dinic's method on linked lists in arrays.
local state = 1970
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local function greatest_flow(layers, width)
  local source, sink = layers * width + 1, layers * width + 2
  local head, following, target, capacity, count = {}, {}, {}, {}, 0
  for node = 1, sink do head[node] = 0 end
  local function link(from, to, amount)
    target[count + 1], capacity[count + 1], following[count + 1], head[from] = to, amount, head[from], count + 1
    target[count + 2], capacity[count + 2], following[count + 2], head[to] = from, 0, head[to], count + 2
    count = count + 2
  end
  for i = 1, width do
    link(source, i, 400)
    link((layers - 1) * width + i, sink, 400)
    for layer = 0, layers - 2 do
      for _ = 1, 4 do link(layer * width + i, (layer + 1) * width + random(width), random(100)) end
    end
  end

  local level, current
  local function push(node, limit)
    if node == sink then return limit end
    while current[node] ~= 0 do
      local edge = current[node]
      if capacity[edge] > 0 and level[target[edge]] == level[node] + 1 then
        local sent = push(target[edge], math.min(limit, capacity[edge]))
        if sent > 0 then
          local back = edge % 2 == 1 and edge + 1 or edge - 1
          capacity[edge], capacity[back] = capacity[edge] - sent, capacity[back] + sent
          return sent
        end
      end
      current[node] = following[edge]
    end
    return 0
  end

  local flow = 0
  repeat
    level, current = {}, {}
    for node = 1, sink do level[node], current[node] = 0, head[node] end
    local queue, at = { source }, 1
    level[source] = 1
    while queue[at] do
      local edge = head[queue[at]]
      while edge ~= 0 do
        if capacity[edge] > 0 and level[target[edge]] == 0 then
          level[target[edge]], queue[#queue + 1] = level[queue[at]] + 1, target[edge]
        end
        edge = following[edge]
      end
      at = at + 1
    end
    repeat
      local sent = push(source, 1000000)
      flow = flow + sent
    until sent == 0
  until level[sink] == 0
  return flow
end

local rounds, total = tonumber(arg[1]) or 20, 0
for _ = 1, rounds do total = total + greatest_flow(math.min(20, 4 * rounds), math.min(60, 8 * rounds)) end
print(total)
