-- A general fourth-order integrator, given three systems of equations. States are short arrays,
-- and each derivative is a new one.
local ode = {}

local function moved(y, slope, h)
  local result = {}
  for i = 1, #y do result[i] = y[i] + h * slope[i] end
  return result
end

function ode.step(f, t, y, h)
  local k1 = f(t, y)
  local k2 = f(t + h / 2, moved(y, k1, h / 2))
  local k3 = f(t + h / 2, moved(y, k2, h / 2))
  local k4 = f(t + h, moved(y, k3, h))
  for i = 1, #y do y[i] = y[i] + h * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]) / 6 end
end

function ode.solve(f, y, duration, steps)
  local h = duration / steps
  for i = 0, steps - 1 do ode.step(f, i * h, y, h) end
  return y
end

local function oscillator(damping)
  return function(t, y)
    return { y[2], damping * (1 - y[1] ^ 2) * y[2] - y[1] + 0.1 * math.cos(t) }
  end
end

local function epidemic(_, y)
  local infections, recoveries, lapses = 0.3 * y[1] * y[2], y[2] / 10, y[3] / 200
  return { lapses - infections, infections - recoveries, recoveries - lapses }
end

local function springs(_, y)
  local n, slope = 8, {}
  for i = 1, n do slope[i] = y[n + i] end
  for i = 1, n do
    local left, right = i > 1 and y[i - 1] or 0, i < n and y[i + 1] or 0
    slope[n + i] = left - 2 * y[i] + right
  end
  return slope
end

local steps = 1000 * (tonumber(arg[1]) or 200)
local chain = {}
for i = 1, 16 do chain[i] = i == 3 and 1 or 0 end
print(("%.6f"):format(ode.solve(oscillator(1.5), { 2, 0 }, 50, steps)[1]))
print(("%.6f"):format(ode.solve(epidemic, { 0.99, 0.01, 0 }, 365, steps)[2]))
print(("%.6f"):format(ode.solve(springs, chain, 40, steps / 4)[5]))
