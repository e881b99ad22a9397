-- The math library and the arithmetic operators.
local repeated = require "support.repeated"

for _, name in ipairs { "abs", "ceil", "floor", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "deg", "rad", "modf" } do
  local apply = math[name]
  repeated("math." .. name, 80000, function(i) return (apply((i % 1000 + 1) / 1000)) end)
end

repeated("math.log base", 80000, function(i) return math.log(i, 2) end)
repeated("math.fmod", 80000, function(i) return math.fmod(i, 7) + math.fmod(i, 2.5) end)
repeated("math.max", 80000, function(i) return math.max(i % 100, 50) end)
repeated("math.min", 80000, function(i) return math.min(i % 100, 50.5, 70) end)
repeated("math.tointeger", 80000, function(i) return math.tointeger(i / 2) or 0 end)
repeated("math.type", 80000, function(i) return #math.type(i) end)
repeated("math.ult", 80000, function(i) return math.ult(i, -i) and 1 or 0 end)
repeated("math.random", 80000, function() return math.random() < 1 and 1 or 0 end)
repeated("math.random range", 80000, function(i) return math.random(i) <= i and 1 or 0 end)

repeated("integer division", 100000, function(i) return i // 7 + 1000003 % i end)
repeated("float division", 100000, function(i) return i // 2.5 + i % 0.75 end)
repeated("power", 100000, function(i) return i ^ 2 + i ^ 0.3 end)
repeated("bitwise", 100000, function(i) return (i << 13 ~ i >> 7) & 0xFFFF | ~i & 3 end)
