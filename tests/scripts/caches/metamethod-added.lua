-- A metamethod added to a metatable in use takes effect at once, and so does its removal.
local meta = {}
local a, b = setmetatable({}, meta), setmetatable({}, meta)
local function probe()
  a.field = 1
  local stored = rawget(a, "field")
  rawset(a, "field", nil)
  return a.missing, #a, a == b, stored
end
for _ = 1, 30 do probe() end
print(probe())
-- expect: nil	0	false	1
meta.__index, meta.__len = { missing = "found" }, function() return 9 end
meta.__eq, meta.__newindex = function() return true end, function() end
print(probe())
-- expect: found	9	true	nil
for key in pairs(meta) do meta[key] = nil end
print(probe())
-- expect: nil	0	false	1
