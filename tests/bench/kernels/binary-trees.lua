-- Builds and walks complete binary trees whose nodes are two-item arrays.
local function grow(depth)
  if depth == 0 then return {} end
  return { grow(depth - 1), grow(depth - 1) }
end

local function count(tree)
  if tree[1] then return 1 + count(tree[1]) + count(tree[2]) end
  return 1
end

local deepest = 5 + (tonumber(arg[1]) or 9)
local lasting = grow(deepest)
for depth = 4, deepest, 3 do
  local trees, nodes = 2 ^ (deepest - depth + 5), 0
  for _ = 1, trees do nodes = nodes + count(grow(depth)) end
  io.write(string.format("%d trees of depth %d: %d nodes\n", trees, depth, nodes))
end
io.write(string.format("lasting tree: %d nodes\n", count(lasting)))
