-- One instruction reads from more kinds of object than any cache holds, while classes change and die.
local function make_objects(count)
  local base = { armor = 1 }
  local objects = {}
  for i = 1, count do
    local class = setmetatable({}, { __index = base })
    class.__index = class
    if i % 2 == 0 then class.armor = 10 end
    local object = setmetatable({}, class)
    for field = 1, i % 7 do object["padding" .. field] = true end
    if i % 3 == 0 then object.armor = 100 end
    objects[i] = object
  end
  return objects, base
end

local function total(objects)
  local sum = 0
  for _ = 1, 5 do
    for _, object in ipairs(objects) do sum = sum + (object.armor or 0) end
  end
  return sum // 5
end

for _, count in ipairs { 12, 60 } do
  local objects, base = make_objects(count)
  local sums = { total(objects) }
  base.armor = 2
  sums[2] = total(objects)
  objects[3].armor, objects[6].armor = nil, nil
  sums[3] = total(objects)
  getmetatable(objects[1]).armor = 1000
  setmetatable(objects[2], nil)
  sums[4] = total(objects)
  print(table.unpack(sums))

  local watched = setmetatable({ getmetatable(objects[4]) }, { __mode = "v" })
  objects, base = nil, nil
  collectgarbage()
  print(watched[1])
end
-- expect: 444	448	260	1248
-- expect: nil
-- expect: 2220	2240	2052	3040
-- expect: nil
