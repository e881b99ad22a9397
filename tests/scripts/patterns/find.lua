-- find with a start, in plain mode, and with empty patterns.
local s = "a.b.c"
print(s:find(".", 1, true))
-- expect: 2	2
print(s:find("%.", 3))
-- expect: 4	4
print(s:find("c", -1), s:find("a", -99), s:find("a", 2), s:find("b.c.", 1, true))
-- expect: 5	1	nil	nil
print(s:find("", 6), s:find("", 7), s:find(""))
-- expect: 6	nil	1	0
print(s:find("^b", 3))
-- expect: 3	3
for letter in s:gmatch("%a", 2) do print(letter) end
-- expect: b
-- expect: c
