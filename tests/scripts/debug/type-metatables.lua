-- flags: --allow-debug
-- Every value of a basic type shares one metatable.
debug.setmetatable(0, { __index = math, __call = function(a, b) return a * b end })
debug.setmetatable(nil, { __index = function() return "nothing" end, __len = function() return 0 end })
local absent
print((2.5):floor(), (6)(7), absent.field, #absent)
-- expect: 2	42	nothing	0
debug.setmetatable(nil, nil)
print((pcall(function() return absent.field end)), debug.getmetatable(setmetatable({}, { __metatable = 1 })).__metatable)
-- expect: false	1
