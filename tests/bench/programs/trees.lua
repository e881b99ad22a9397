-- Makes and drops many small trees while one big tree stays alive, and updates a persistent tree
-- by copying paths: work for the allocator and the collector.
local function grow(depth)
  if depth == 0 then return { weight = 1 } end
  return { weight = depth, left = grow(depth - 1), right = grow(depth - 1) }
end

local function weigh(tree)
  if not tree.left then return tree.weight end
  return tree.weight + weigh(tree.left) + weigh(tree.right)
end

local function as_pairs(tree)
  if not tree.left then return { tree.weight } end
  return { as_pairs(tree.right), as_pairs(tree.left) }
end

local function count_leaves(pair)
  if #pair == 1 then return 1 end
  return count_leaves(pair[1]) + count_leaves(pair[2])
end

-- Returns a tree that shares all but the path to one leaf, which the bits of `path` choose.
local function with_heavier_leaf(tree, path)
  if not tree.left then return { weight = tree.weight + 1 } end
  local left, right, rest = tree.left, tree.right, math.floor(path / 2)
  if path % 2 == 0 then
    left = with_heavier_leaf(left, rest)
  else
    right = with_heavier_leaf(right, rest)
  end
  return { weight = tree.weight, left = left, right = right }
end

local rounds = tonumber(arg[1]) or 18
local old = grow(math.min(rounds, 18))
local weight, leaves = 0, 0
for round = 1, rounds do
  for depth = 4, 12, 4 do
    for _ = 1, 2 ^ (12 - depth) do
      local young = grow(depth)
      weight = weight + weigh(young)
      leaves = leaves + count_leaves(as_pairs(young))
    end
  end
  for i = 1, 1000 do old = with_heavier_leaf(old, i * 7919 + round) end
end
print(weight, leaves, weigh(old))
