-- __call chains and passes all arguments; __len may return anything.
local inner = setmetatable({}, { __call = function(...) return select("#", ...), select(-1, ...) end })
local outer = setmetatable({}, { __call = inner })
print(inner("x"))
-- expect: 2	x
print(outer("x", "y"))
-- expect: 4	y
print(pcall(outer, "z"))
-- expect: true	3	z
local sized = setmetatable({ 1, 2 }, { __len = function() return "long" end })
print(#sized, rawlen(sized), rawlen("abc"))
-- expect: long	2	3
