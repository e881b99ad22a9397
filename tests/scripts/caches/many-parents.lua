-- One read meets hundreds of shapes and classes, at the end of a long chain, while they change.
local root = { kind = "root" }
local base = root
for _ = 1, 15 do base = setmetatable({}, { __index = base }) end

local objects = {}
for i = 1, 700 do
  local class = setmetatable({ kind = i % 3 == 0 and i or nil }, { __index = base })
  local metatable = i % 7 == 0 and { __index = function() return "computed" end } or i % 11 == 0 and {} or { __index = class }
  objects[i] = setmetatable({ ["key" .. i % 14] = 1, ["other" .. i % 13] = 2 }, metatable)
  if i % 5 == 0 then objects[i].kind = -i end
end

local function expected(i, own)
  if i % 5 == 0 and own then return -i end
  if i % 7 == 0 then return "computed" end
  if i % 11 == 0 then return nil end
  return i % 3 == 0 and i or root.kind
end
local function check(own)
  for _ = 1, 3 do
    for i, object in ipairs(objects) do assert(object.kind == expected(i, own), i) end
  end
end
check(true)
root.kind = "changed"
check(true)
for _, object in ipairs(objects) do object.kind = nil end
collectgarbage()
check(false)
print "done" -- expect: done
