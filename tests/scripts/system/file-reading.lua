-- flags: --allow-read --allow-write
-- Each format of read, up to and past the end of a file.
local file <close> = io.tmpfile()
print(file:write("first\n", 12, " ", -3.5, " 0x10 nope\n\nlast") == file, file:seek("set"))
-- expect: true	0
print(file:read("l", "n", "n", "n", "n"))
-- expect: first	12	-3.5	16	nil
print(#file:read("L"), #file:read("l"), #file:read(0), file:read(2), file:read("a"))
-- expect: 5	0	0	la	st
print(file:read("l"), file:read(0), file:read(1), #file:read("a"))
-- expect: nil	nil	nil	0
print(file:seek("end"), file:seek("cur", -4), file:read(99))
-- expect: 29	25	last
