-- Layers of convex hulls are peeled from a cloud of points {x, y}, by Andrew's monotone chain.
local state = 1618
local function random()
  state = state * 16807 % 2147483647
  return state / 2147483647
end

local function turn(o, a, b) return (a[1] - o[1]) * (b[2] - o[2]) - (a[2] - o[2]) * (b[1] - o[1]) end

local function chain(points, first, last, step, on_hull)
  local stack, top = {}, 0
  for i = first, last, step do
    while top >= 2 and turn(points[stack[top - 1]], points[stack[top]], points[i]) <= 0 do top = top - 1 end
    top = top + 1
    stack[top] = i
  end
  local length = 0
  for i = 2, top do
    local a, b = points[stack[i - 1]], points[stack[i]]
    length = length + math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2)
    on_hull[stack[i]] = true
  end
  return length
end

local points = {}
for i = 1, 100 * (tonumber(arg[1]) or 85) do points[i] = { random(), random() } end
table.sort(points, function(a, b) return a[1] < b[1] end)
local layers, perimeter = 0, 0
while #points > 2 do
  local on_hull, inside = {}, {}
  perimeter = perimeter + chain(points, 1, #points, 1, on_hull) + chain(points, #points, 1, -1, on_hull)
  for i, point in ipairs(points) do
    if not on_hull[i] then inside[#inside + 1] = point end
  end
  points, layers = inside, layers + 1
end
print(layers, ("%.5f"):format(perimeter))
