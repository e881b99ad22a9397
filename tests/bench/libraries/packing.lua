-- Packs and unpacks sensor readings with MessagePack. Debian: lua-messagepack.
local messagepack = require "MessagePack"

local readings = {}
for i = 1, 2000 do
  local samples = {}
  for j = 1, 2 + i % 6 do samples[j] = (i * j * 7919) % 100000 - 300 end
  readings[i] = { sensor = "probe-" .. i % 97, level = i % 50 + 0.125, ok = i % 9 ~= 0, samples = samples }
end

local bytes, total = 0, 0
for _ = 1, tonumber(arg[1]) or 40 do
  local packed = messagepack.pack(readings)
  bytes = bytes + #packed
  for _, reading in ipairs(messagepack.unpack(packed)) do
    total = total + reading.level + reading.samples[2]
  end
end
print(bytes, ("%.3f"):format(total))
