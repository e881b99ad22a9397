-- Arithmetic that has only met integers then meets floats, strings and tables.
local function combine(a, b) return a * b + a, a == b end
for i = 1, 60 do combine(i, 2) end
print(combine(math.maxinteger, 2))
-- expect: 9223372036854775805	false
print(combine(1.5, 2))
-- expect: 4.5	false
print(combine(2, 2.0))
-- expect: 6.0	true
print(combine("3", 2))
-- expect: 9	false
print(combine(setmetatable({}, { __mul = function() return 1 end, __add = function() return "sum" end }), 2))
-- expect: sum	false
local x = 0
for i = 1, 80 do x = x + (i == 70 and 0.5 or 1) end
print(x)
-- expect: 79.5
