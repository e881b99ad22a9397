-- Follows a small star cluster with the leapfrog method: float arithmetic on the fields of records.
local SOFTENING = 0.01

local function make_cluster(count)
  local stars = {}
  for i = 1, count do
    local angle, radius = i * 2.399963, math.sqrt(i)
    stars[i] = {
      mass = 1 / (1 + i % 4),
      x = radius * math.cos(angle), y = radius * math.sin(angle), z = (i % 5 - 2) / 10,
      vx = -math.sin(angle) * 0.9, vy = math.cos(angle) * 0.9, vz = 0.0,
    }
  end
  return stars
end

local function drift(stars, time)
  for _, star in ipairs(stars) do
    star.x = star.x + star.vx * time
    star.y = star.y + star.vy * time
    star.z = star.z + star.vz * time
  end
end

local function kick(stars, time)
  for i = 1, #stars do
    local star = stars[i]
    local ax, ay, az = 0.0, 0.0, 0.0
    for j = 1, #stars do
      if i ~= j then
        local other = stars[j]
        local dx, dy, dz = other.x - star.x, other.y - star.y, other.z - star.z
        local squared = dx * dx + dy * dy + dz * dz + SOFTENING
        local pull = other.mass / (squared * math.sqrt(squared))
        ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
      end
    end
    star.vx, star.vy, star.vz = star.vx + ax * time, star.vy + ay * time, star.vz + az * time
  end
end

local function kinetic_energy(stars)
  local energy = 0.0
  for _, star in ipairs(stars) do
    energy = energy + star.mass * (star.vx ^ 2 + star.vy ^ 2 + star.vz ^ 2) / 2
  end
  return energy
end

local stars, step = make_cluster(20), 0.001
for _ = 1, 200 * (tonumber(arg[1]) or 120) do
  drift(stars, step / 2)
  kick(stars, step)
  drift(stars, step / 2)
end
print(string.format("%.6f %.6f", kinetic_energy(stars), stars[1].x))
