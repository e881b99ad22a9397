-- __metatable hides and locks a metatable; metamethods are looked up raw.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(getmetatable(setmetatable({}, { __metatable = "private" })), getmetatable {}, getmetatable(1))
-- expect: private	nil	nil
try "setmetatable(setmetatable({}, { __metatable = false }), {})"
-- expect: test:1: cannot change a protected metatable
try "setmetatable({}, 1)"
-- expect: test:1: bad argument #2 to 'setmetatable' (nil or table expected, got number)
try "setmetatable('text', {})"
-- expect: test:1: bad argument #1 to 'setmetatable' (table expected, got string)
local inherited = setmetatable({}, { __index = { __index = function() return "found" end } })
print(setmetatable({}, inherited).key)
-- expect: nil
