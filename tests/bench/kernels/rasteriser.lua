-- Draws a spinning torus into a depth buffer: points {x, y, z} go through a flat 3x3 matrix, and
-- triangles are filled by their edge functions.
local floor, ceil, min, max, sin, cos = math.floor, math.ceil, math.min, math.max, math.sin, math.cos
local WIDTH, HEIGHT, RINGS, SIDES = 200, 150, 24, 12

local points, faces = {}, {}
local function corner(ring, side) return ring % RINGS * SIDES + side % SIDES + 1 end
for ring = 0, RINGS - 1 do
  for side = 0, SIDES - 1 do
    local u, v = ring * 2 * math.pi / RINGS, side * 2 * math.pi / SIDES
    points[corner(ring, side)] = { (2 + cos(v)) * cos(u), (2 + cos(v)) * sin(u), sin(v) }
    table.insert(faces, { corner(ring, side), corner(ring + 1, side), corner(ring, side + 1) })
    table.insert(faces, { corner(ring + 1, side), corner(ring + 1, side + 1), corner(ring, side + 1) })
  end
end

local function rotation(a, b)
  return {
    cos(a), -sin(a) * cos(b), sin(a) * sin(b),
    sin(a), cos(a) * cos(b), -cos(a) * sin(b),
    0, sin(b), cos(b),
  }
end

local function project(m, p)
  local x = m[1] * p[1] + m[2] * p[2] + m[3] * p[3]
  local y = m[4] * p[1] + m[5] * p[2] + m[6] * p[3]
  local z = m[7] * p[1] + m[8] * p[2] + m[9] * p[3] + 7
  return { WIDTH / 2 + 170 * x / z, HEIGHT / 2 - 170 * y / z, z }
end

local function edge(a, b, x, y) return (b[1] - a[1]) * (y - a[2]) - (b[2] - a[2]) * (x - a[1]) end

local depth, pixels = {}, {}

local function fill(a, b, c, colour)
  local area = edge(a, b, c[1], c[2])
  if area <= 0 then return end
  local left, right = max(0, floor(min(a[1], b[1], c[1]))), min(WIDTH - 1, ceil(max(a[1], b[1], c[1])))
  local top, bottom = max(0, floor(min(a[2], b[2], c[2]))), min(HEIGHT - 1, ceil(max(a[2], b[2], c[2])))
  for y = top, bottom do
    for x = left, right do
      local px, py = x + 0.5, y + 0.5
      local wa, wb, wc = edge(b, c, px, py), edge(c, a, px, py), edge(a, b, px, py)
      if wa >= 0 and wb >= 0 and wc >= 0 then
        local z, i = (wa * a[3] + wb * b[3] + wc * c[3]) / area, y * WIDTH + x + 1
        if z < depth[i] then depth[i], pixels[i] = z, colour end
      end
    end
  end
end

local checksum = 0
for frame = 1, tonumber(arg[1]) or 75 do
  for i = 1, WIDTH * HEIGHT do depth[i], pixels[i] = math.huge, 0 end
  local m, screen = rotation(frame * 0.07, frame * 0.11), {}
  for i, point in ipairs(points) do screen[i] = project(m, point) end
  for i, face in ipairs(faces) do fill(screen[face[1]], screen[face[2]], screen[face[3]], i % 255 + 1) end
  for i = 1, #pixels do checksum = checksum + pixels[i] end
end
print(checksum)
