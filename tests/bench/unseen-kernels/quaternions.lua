-- A skeleton is posed: rotations {w, x, y, z} are blended, and chained from each bone to the next.
local function multiply(a, b)
  return {
    a[1] * b[1] - a[2] * b[2] - a[3] * b[3] - a[4] * b[4], a[1] * b[2] + a[2] * b[1] + a[3] * b[4] - a[4] * b[3],
    a[1] * b[3] - a[2] * b[4] + a[3] * b[1] + a[4] * b[2], a[1] * b[4] + a[2] * b[3] - a[3] * b[2] + a[4] * b[1],
  }
end

local function blend(a, b, share)
  local result, squared = {}, 0
  for i = 1, 4 do
    result[i] = a[i] + share * (b[i] - a[i])
    squared = squared + result[i] * result[i]
  end
  for i = 1, 4 do result[i] = result[i] / math.sqrt(squared) end
  return result
end

local function rotate(q, x, y, z)
  local turned = multiply(multiply(q, { 0, x, y, z }), { q[1], -q[2], -q[3], -q[4] })
  return turned[2], turned[3], turned[4]
end

local bones = {}
for i = 1, 40 do
  bones[i] = { from = { math.cos(i / 50), math.sin(i / 50), 0, 0 }, to = { math.cos(i / 30), 0, math.sin(i / 30), 0 }, length = 1 + i / 40 }
end
local frames, reach = 10 * (tonumber(arg[1]) or 600), 0
for frame = 1, frames do
  local rotation, x, y, z = { 1, 0, 0, 0 }, 0, 0, 0
  for _, bone in ipairs(bones) do
    rotation = multiply(rotation, blend(bone.from, bone.to, frame / frames))
    local dx, dy, dz = rotate(rotation, 0, 0, bone.length)
    x, y, z = x + dx, y + dy, z + dz
  end
  reach = reach + math.sqrt(x * x + y * y + z * z)
end
print(("%.4f"):format(reach))
