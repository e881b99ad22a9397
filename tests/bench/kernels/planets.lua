-- The n-body problem for a sun and five planets, pair by pair, checked by its energy.
local sqrt = math.sqrt
local G = 4 * math.pi ^ 2

local bodies = { { x = 0, y = 0, z = 0, vx = 0, vy = 0, vz = 0, mass = G } }
for i, radius in ipairs { 1.5, 5.2, 9.5, 19.2, 30.1 } do
  local speed, angle = sqrt(G / radius), 1.3 * i
  bodies[#bodies + 1] = {
    x = radius * math.cos(angle), y = radius * math.sin(angle), z = 0.02 * radius,
    vx = -speed * math.sin(angle), vy = speed * math.cos(angle), vz = 0,
    mass = G * 1e-3 / i,
  }
end

local function advance(bodies, count, dt)
  for i = 1, count do
    local a = bodies[i]
    local x, y, z, mass = a.x, a.y, a.z, a.mass
    local vx, vy, vz = a.vx, a.vy, a.vz
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local distance = sqrt(dx * dx + dy * dy + dz * dz)
      local strength = dt / (distance * distance * distance)
      local pull = b.mass * strength
      vx, vy, vz = vx - dx * pull, vy - dy * pull, vz - dz * pull
      pull = mass * strength
      b.vx = b.vx + dx * pull
      b.vy = b.vy + dy * pull
      b.vz = b.vz + dz * pull
    end
    a.vx, a.vy, a.vz = vx, vy, vz
    a.x, a.y, a.z = x + dt * vx, y + dt * vy, z + dt * vz
  end
end

local function energy(bodies)
  local e = 0
  for i, a in ipairs(bodies) do
    e = e + 0.5 * a.mass * (a.vx ^ 2 + a.vy ^ 2 + a.vz ^ 2)
    for j = i + 1, #bodies do
      local b = bodies[j]
      e = e - a.mass * b.mass / sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 + (a.z - b.z) ^ 2)
    end
  end
  return e
end

io.write(string.format("%0.9f\n", energy(bodies)))
for _ = 1, 1000 * (tonumber(arg[1]) or 330) do advance(bodies, #bodies, 0.01) end
io.write(string.format("%0.9f\n", energy(bodies)))
