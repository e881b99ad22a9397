-- Positions count from either end and are clipped to the string.
local s, max, min = "ember", math.maxinteger, math.mininteger
print(s:sub(2), s:sub(2, 3), s:sub(-2), s:sub(0), s:sub(-9, 2), s:sub(4, 9), s:sub(min, max), s:sub(2.0, "2"))
-- expect: mber	mb	er	ember	em	er	ember	m
print(#s:sub(3, 2), #s:sub(6), #s:sub(1, 0), #s:sub(1, -9), #s:sub(max), #s:sub(min, min))
-- expect: 0	0	0	0	0	0
print(s:byte(), s:byte(-1), s:byte(4, 9))
-- expect: 101	114	101	114
print(select("#", s:byte(0)), select("#", s:byte(6)), select("#", (""):byte()))
-- expect: 0	0	0
