-- A recursive ray tracer over a fractal of spheres inside bounding spheres. A vector is a new
-- array {x, y, z} for each result.
local sqrt, huge = math.sqrt, math.huge

local function add(a, b) return { a[1] + b[1], a[2] + b[2], a[3] + b[3] } end
local function sub(a, b) return { a[1] - b[1], a[2] - b[2], a[3] - b[3] } end
local function scale(s, a) return { s * a[1], s * a[2], s * a[3] } end
local function dot(a, b) return a[1] * b[1] + a[2] * b[2] + a[3] * b[3] end
local function unit(a) return scale(1 / sqrt(dot(a, a)), a) end

local function distance_to(centre, radius, origin, direction)
  local v = sub(centre, origin)
  local b = dot(v, direction)
  local discriminant = b * b - dot(v, v) + radius * radius
  if discriminant < 0 then return huge end
  local root = sqrt(discriminant)
  if b + root < 0 then return huge end
  return b - root > 0 and b - root or b + root
end

local function build(level, centre, radius)
  local ball = { centre = centre, radius = radius }
  if level == 1 then return ball end
  local children, offset = { ball }, 3 * radius / sqrt(12)
  for dz = -1, 1, 2 do
    for dx = -1, 1, 2 do
      children[#children + 1] = build(level - 1, add(centre, scale(offset, { dx, 1, dz })), radius / 2)
    end
  end
  return { centre = centre, radius = 3 * radius, children = children }
end

local function intersect(node, origin, direction, nearest, hit)
  local distance = distance_to(node.centre, node.radius, origin, direction)
  if not node.children then
    if distance < nearest then return distance, node end
  elseif distance < huge then
    for _, child in ipairs(node.children) do
      nearest, hit = intersect(child, origin, direction, nearest, hit)
    end
  end
  return nearest, hit
end

local scene, light = build(4, { 0, -1, 0 }, 1), unit { 1, 3, -2 }

local function trace(origin, direction, depth)
  local distance, ball = intersect(scene, origin, direction, huge)
  if not ball then return { 0.1, 0.1, 0.3 + 0.2 * direction[2] } end
  local point = add(origin, scale(distance, direction))
  local normal = unit(sub(point, ball.centre))
  point = add(point, scale(1e-7, normal))
  local colour, brightness = { 0, 0, 0 }, dot(normal, light)
  if brightness > 0 and intersect(scene, point, light, huge) == huge then
    colour = scale(brightness, { 1, ball.radius, 0.5 })
  end
  if depth == 0 then return colour end
  local reflected = sub(direction, scale(2 * dot(direction, normal), normal))
  return add(colour, scale(0.4, trace(point, reflected, depth - 1)))
end

local n, total = 12 * (tonumber(arg[1]) or 18), { 0, 0, 0 }
for y = n - 1, 0, -1 do
  for x = 0, n - 1 do
    total = add(total, trace({ 0, 0, -4 }, unit { x - n / 2, y - n / 2, n }, 2))
  end
end
print(string.format("%.3f %.3f %.3f", total[1], total[2], total[3]))
