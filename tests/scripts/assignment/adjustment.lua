-- Lists of values are padded with nil or cut, but every expression is evaluated.
local function two() return "a", "b" end
local function none() end
local a, b, c = two()
print(a, b, c)
-- expect: a	b	nil
a, b, c = two(), two()
print(a, b, c)
-- expect: a	a	b
a, b, c = none(), (two())
print(a, b, c)
-- expect: nil	a	nil
a = 1, print("extra")
-- expect: extra
local d, e = none()
print(a, d, e)
-- expect: 1	nil	nil
