-- Renders a scene of spheres, planes and boxes: small short-lived vectors with operator
-- metamethods, and calls that vary with the class of each shape and material.
local sqrt, floor, abs, max, min = math.sqrt, math.floor, math.abs, math.max, math.min

local Vector = {}
Vector.__index = Vector

local function vector(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vector)
end

function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vector.__sub(a, b) return vector(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vector.__unm(a) return vector(-a.x, -a.y, -a.z) end

function Vector.__mul(a, b)
  if type(b) == "number" then return vector(a.x * b, a.y * b, a.z * b) end
  return vector(a.x * b.x, a.y * b.y, a.z * b.z)
end

function Vector:dot(other) return self.x * other.x + self.y * other.y + self.z * other.z end
function Vector:length() return sqrt(self:dot(self)) end
function Vector:unit() return self * (1 / self:length()) end
function Vector:reflect(normal) return self - normal * (2 * self:dot(normal)) end

function Vector:cross(other)
  return vector(self.y * other.z - self.z * other.y,
                self.z * other.x - self.x * other.z,
                self.x * other.y - self.y * other.x)
end

local BLACK, WHITE = vector(0.0, 0.0, 0.0), vector(1.0, 1.0, 1.0)
local EPSILON = 1e-6

local function class(parent)
  local new_class = {}
  new_class.__index = new_class
  function new_class.new(...)
    local object = setmetatable({}, new_class)
    object:init(...)
    return object
  end
  return setmetatable(new_class, parent)
end

-- Materials ---------------------------------------------------------------------------------------

local Material = class()
Material.reflectance = 0.0
Material.gloss = 0.0

function Material:init(color) self.color = color end
function Material:color_at() return self.color end

local Polished = class(Material)
Polished.gloss = 0.8

function Polished:init(color, reflectance)
  Material.init(self, color)
  self.reflectance = reflectance
end

local Checkered = class(Polished)

function Checkered:init(color, other_color)
  Polished.init(self, color, 0.25)
  self.other_color = other_color
end

function Checkered:color_at(point)
  if (floor(point.x) + floor(point.z)) % 2 == 0 then return self.color end
  return self.other_color
end

-- Shapes ------------------------------------------------------------------------------------------

local Shape = class()

function Shape:init(material) self.material = material end

function Shape:blocks(ray, limit)
  local distance = self:intersect(ray)
  return distance ~= nil and distance < limit
end

local Sphere = class(Shape)

function Sphere:init(center, radius, material)
  Shape.init(self, material)
  self.center, self.radius = center, radius
end

function Sphere:intersect(ray)
  local offset = self.center - ray.origin
  local along = offset:dot(ray.direction)
  if along < 0 then return nil end
  local inside = self.radius * self.radius - (offset:dot(offset) - along * along)
  if inside < 0 then return nil end
  local distance = along - sqrt(inside)
  if distance > EPSILON then return distance end
end

function Sphere:normal_at(point) return (point - self.center):unit() end

local Plane = class(Shape)

function Plane:init(normal, offset, material)
  Shape.init(self, material)
  self.normal, self.offset = normal, offset
end

function Plane:intersect(ray)
  local slope = self.normal:dot(ray.direction)
  if slope >= 0 then return nil end
  local distance = -(self.normal:dot(ray.origin) + self.offset) / slope
  if distance > EPSILON then return distance end
end

function Plane:normal_at() return self.normal end

local Box = class(Shape)
local AXES = { "x", "y", "z" }

function Box:init(low, high, material)
  Shape.init(self, material)
  self.low, self.high = low, high
end

function Box:intersect(ray)
  local near, far = -math.huge, math.huge
  for _, axis in ipairs(AXES) do
    local step = 1 / ray.direction[axis]
    local enter = (self.low[axis] - ray.origin[axis]) * step
    local leave = (self.high[axis] - ray.origin[axis]) * step
    if enter > leave then enter, leave = leave, enter end
    near, far = max(near, enter), min(far, leave)
    if near > far then return nil end
  end
  if near > EPSILON then return near end
end

function Box:normal_at(point)
  local normal = vector(0.0, 0.0, 0.0)
  for _, axis in ipairs(AXES) do
    if abs(point[axis] - self.low[axis]) < 1e-4 then
      normal[axis] = -1.0
      break
    elseif abs(point[axis] - self.high[axis]) < 1e-4 then
      normal[axis] = 1.0
      break
    end
  end
  return normal
end

-- The scene ---------------------------------------------------------------------------------------

local Scene = class()

function Scene:init()
  self.shapes, self.lights, self.rays = {}, {}, 0
end

function Scene:add(shape) table.insert(self.shapes, shape) end

function Scene:add_light(position, color)
  table.insert(self.lights, { position = position, color = color })
end

function Scene:nearest(ray)
  local best, best_distance = nil, math.huge
  for _, shape in ipairs(self.shapes) do
    local distance = shape:intersect(ray)
    if distance and distance < best_distance then best, best_distance = shape, distance end
  end
  return best, best_distance
end

function Scene:in_shadow(ray, limit)
  for i = 1, #self.shapes do
    if self.shapes[i]:blocks(ray, limit) then return true end
  end
  return false
end

function Scene:trace(ray, depth)
  self.rays = self.rays + 1
  local shape, distance = self:nearest(ray)
  if not shape then return vector(0.2, 0.3, 0.5) * (1 - ray.direction.y) end

  local point = ray.origin + ray.direction * distance
  local normal, material = shape:normal_at(point), shape.material
  local bounce = ray.direction:reflect(normal)
  local color = BLACK
  for _, light in ipairs(self.lights) do
    local to_light = light.position - point
    local direction = to_light:unit()
    local facing = direction:dot(normal)
    if facing > 0 and not self:in_shadow({ origin = point, direction = direction }, to_light:length()) then
      local shine = max(0.0, bounce:dot(direction)) ^ 20 * material.gloss
      color = color + light.color * (material:color_at(point) * facing + WHITE * shine)
    end
  end
  if depth > 0 and material.reflectance > 0 then
    color = color + self:trace({ origin = point, direction = bounce }, depth - 1) * material.reflectance
  end
  return color
end

function Scene:render(eye, target, width, height)
  local forward = (target - eye):unit()
  local right = forward:cross(vector(0.0, -1.0, 0.0)):unit()
  local down = -forward:cross(right)
  local image = {}
  for y = 1, height do
    local row = {}
    for x = 1, width do
      local direction = forward + right * (x / width - 0.503) + down * ((y - height / 2.01) / width)
      local color = self:trace({ origin = eye, direction = direction:unit() }, 3)
      row[x] = floor(255 * min(1.0, 0.3 * color.x + 0.6 * color.y + 0.1 * color.z))
    end
    image[y] = row
  end
  return image
end

local scene = Scene.new()
scene:add(Plane.new(vector(0.0, 1.0, 0.0), 0.0, Checkered.new(WHITE, vector(0.1, 0.1, 0.1))))
scene:add(Box.new(vector(-3.0, 0.0, 1.0), vector(-1.8, 1.6, 2.2), Material.new(vector(0.9, 0.6, 0.2))))
for i = 1, 4 do
  local color = vector(i / 4, 1 - i / 5, 0.5)
  local material = i % 2 == 0 and Polished.new(color, 0.5) or Material.new(color)
  scene:add(Sphere.new(vector(i * 1.3 - 2.5, 0.3 + i * 0.15, i % 3 - 0.5), 0.3 + i * 0.15, material))
end
scene:add_light(vector(-4.0, 5.0, -4.0), vector(0.7, 0.6, 0.5))
scene:add_light(vector(3.0, 6.0, -2.0), vector(0.3, 0.4, 0.5))

local brightness = 0
for frame = 1, tonumber(arg[1]) or 15 do
  local image = scene:render(vector(frame * 0.37 - 2, 2.5, -7.0), vector(0.0, 0.7, 0.0), 72, 54)
  for _, row in ipairs(image) do
    for _, level in ipairs(row) do brightness = brightness + level end
  end
end
print(("rays %d, brightness %d"):format(scene.rays, brightness))
