-- __tostring, __name and __pairs.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(setmetatable({}, { __tostring = function() return "custom" end }))
-- expect: custom
print(tostring(setmetatable({}, { __name = "Point" })):match("^Point: ") ~= nil)
-- expect: true
try "return setmetatable({}, { __name = 'Point' }) < 1"
-- expect: test:1: attempt to compare Point with number
try "tostring(setmetatable({}, { __tostring = function() return {} end }))"
-- expect: test:1: '__tostring' must return a string
local view = setmetatable({}, { __pairs = function() return ipairs { "a", "b" } end })
for key, value in pairs(view) do print(key, value) end
-- expect: 1	a
-- expect: 2	b
