-- One site reads and writes a field of tables laid out in many ways.
local objects = {}
for i = 1, 12 do
  objects[i] = {}
  for j = 1, i * i // 2 do objects[i]["pad" .. j] = j end
  objects[i].value = i
end
objects[13] = setmetatable({}, { __index = objects[2] })
local total = 0
for _ = 1, 10 do
  for _, object in ipairs(objects) do
    object.value = object.value + 1
    total = total + object.value
  end
end
print(total)
-- expect: 1525
