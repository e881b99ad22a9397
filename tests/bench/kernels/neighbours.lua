-- A k-d tree of points {x, y, z} is built by quickselect, and asked for nearest neighbours.
local state = 1975
local function random()
  state = state * 16807 % 2147483647
  return state / 2147483647
end

local function select_middle(points, low, high, middle, axis)
  while low < high do
    local split, i, j = points[middle][axis], low, high
    while i <= j do
      while points[i][axis] < split do i = i + 1 end
      while points[j][axis] > split do j = j - 1 end
      if i <= j then points[i], points[j], i, j = points[j], points[i], i + 1, j - 1 end
    end
    if j < middle then low = i end
    if middle < i then high = j end
  end
end

local function build(points, low, high, axis)
  if low > high then return nil end
  local middle = math.floor((low + high) / 2)
  select_middle(points, low, high, middle, axis)
  return {
    point = points[middle], axis = axis,
    below = build(points, low, middle - 1, axis % 3 + 1), above = build(points, middle + 1, high, axis % 3 + 1),
  }
end

local function nearest(node, target, best)
  if not node then return best end
  local point = node.point
  best = math.min(best, (point[1] - target[1]) ^ 2 + (point[2] - target[2]) ^ 2 + (point[3] - target[3]) ^ 2)
  local offset, near, far = target[node.axis] - point[node.axis], node.below, node.above
  if offset > 0 then near, far = far, near end
  best = nearest(near, target, best)
  return offset * offset < best and nearest(far, target, best) or best
end

local count, points, total = 50 * (tonumber(arg[1]) or 150), {}, 0
for i = 1, count do points[i] = { random(), random(), random() } end
local tree = build(points, 1, count, 1)
for _ = 1, 6 * count do total = total + math.sqrt(nearest(tree, { random(), random(), random() }, math.huge)) end
print(("%.5f"):format(total))
