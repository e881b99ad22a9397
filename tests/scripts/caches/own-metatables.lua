-- Each object has a metatable of its own, and the classes behind them change while the code is hot.
local Base = { name = function() return 1 end }
local classes = {}
for i = 1, 12 do classes[i] = setmetatable({}, { __index = Base }) end
local objects = {}
for i = 1, 48 do objects[i] = setmetatable({ ["field" .. i % 10] = i }, { __index = classes[i % 12 + 1] }) end

local function total()
  local sum = 0
  for _, object in ipairs(objects) do sum = sum + object:name() + (object.extra or 0) end
  return sum
end

print(total(), total())
classes[3].name = function() return 100 end
print(total())
Base.extra = 1000
print(total())
getmetatable(objects[1]).__index = function(_, key) return key == "name" and function() return 7 end end
print(total())
-- expect: 48	48
-- expect: 444
-- expect: 48444
-- expect: 47450
