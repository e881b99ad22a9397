-- A chain of .. joins from the right, and calls __concat only where it must.
-- (lua5.4 5.4.4 gets the first one wrong.)
local function name(v) return type(v) == "table" and "T" or v end
local t = setmetatable({}, { __concat = function(a, b) return "(" .. name(a) .. "+" .. name(b) .. ")" end })
print("a" .. "b" .. t .. "c" .. "d", t .. t .. t, ("a" .. t) .. 1 .. 2)
-- expect: ab(T+cd)	(T+(T+T))	(a+T)12
local sticky = setmetatable({}, { __concat = function(a, b) print(name(a), name(b)) return type(a) == "table" and a or b end })
print(type(1 .. 2 .. sticky .. 3))
-- expect: T	3
-- expect: 2	T
-- expect: 1	T
-- expect: table
