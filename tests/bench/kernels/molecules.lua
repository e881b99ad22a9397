-- Argon in a periodic box: Lennard-Jones forces between all pairs, with an array for each coordinate.
local steps = tonumber(arg[1]) or 120
local side = math.min(6, 2 + steps)
local box, count = side * 1.2, 0
local x, y, z, vx, vy, vz = {}, {}, {}, {}, {}, {}
for i = 1, side do
  for j = 1, side do
    for k = 1, side do
      count = count + 1
      x[count], y[count], z[count] = 1.2 * i, 1.2 * j, 1.2 * k
      vx[count], vy[count], vz[count] = count * 7 % 11 / 10 - 0.5, count * 5 % 13 / 12 - 0.5, count * 3 % 7 / 6 - 0.5
    end
  end
end

local function wrap(distance) return distance - box * math.floor(distance / box + 0.5) end

local energy
for _ = 1, steps do
  energy = 0
  for i = 1, count - 1 do
    for j = i + 1, count do
      local dx, dy, dz = wrap(x[i] - x[j]), wrap(y[i] - y[j]), wrap(z[i] - z[j])
      local squared = dx * dx + dy * dy + dz * dz
      if squared < 6.25 then
        local sixth = 1 / (squared * squared * squared)
        local push = 0.002 * 48 * sixth * (sixth - 0.5) / squared
        vx[i], vy[i], vz[i] = vx[i] + push * dx, vy[i] + push * dy, vz[i] + push * dz
        vx[j], vy[j], vz[j] = vx[j] - push * dx, vy[j] - push * dy, vz[j] - push * dz
        energy = energy + 4 * sixth * (sixth - 1)
      end
    end
  end
  for i = 1, count do x[i], y[i], z[i] = x[i] + 0.002 * vx[i], y[i] + 0.002 * vy[i], z[i] + 0.002 * vz[i] end
end
print(("%.4f"):format(energy))
