-- A hanging cloth: particles move by Verlet's integration, and sticks between them are relaxed.
local steps = tonumber(arg[1]) or 200
local side = math.min(30, 6 * steps)
local particles, sticks = {}, {}
for row = 0, side - 1 do
  for column = 0, side - 1 do
    local particle = { x = column, y = 0, z = row, old_x = column, old_y = 0, old_z = row, pinned = row == 0 }
    particles[#particles + 1] = particle
    if column > 0 then sticks[#sticks + 1] = { a = particle, b = particles[#particles - 1], length = 1 } end
    if row > 0 then sticks[#sticks + 1] = { a = particle, b = particles[#particles - side], length = 1 } end
  end
end

local function move(p)
  p.x, p.old_x = p.x + 0.99 * (p.x - p.old_x), p.x
  p.y, p.old_y = p.y + 0.99 * (p.y - p.old_y) - 0.002, p.y
  p.z, p.old_z = p.z + 0.99 * (p.z - p.old_z), p.z
end

local function relax(stick)
  local a, b = stick.a, stick.b
  local dx, dy, dz = b.x - a.x, b.y - a.y, b.z - a.z
  local distance = math.sqrt(dx * dx + dy * dy + dz * dz)
  local share = (distance - stick.length) / distance / 2
  if not a.pinned then a.x, a.y, a.z = a.x + dx * share, a.y + dy * share, a.z + dz * share end
  if not b.pinned then b.x, b.y, b.z = b.x - dx * share, b.y - dy * share, b.z - dz * share end
end

for _ = 1, steps do
  for _, particle in ipairs(particles) do
    if not particle.pinned then move(particle) end
  end
  for _ = 1, 8 do
    for i = 1, #sticks do relax(sticks[i]) end
  end
end
local last = particles[#particles]
print(("%.4f %.4f %.4f"):format(last.x, last.y, last.z))
