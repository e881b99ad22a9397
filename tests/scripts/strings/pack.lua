-- Packing in each byte order, size and alignment, and reading it back.
local function hex(bytes) return (bytes:gsub(".", function(c) return ("%02x"):format(c:byte()) end)) end
print(hex(string.pack("<i2>i2bB", 258, -2, -1, 255)), hex(string.pack(">I3<i16", 66051, -2)))
-- expect: 0201fffeffff	010203feffffffffffffffffffffffffffffff
print(hex(string.pack(">fd", 1, -2)), hex(string.pack("zs1c3x", "a", "bc", "d")))
-- expect: 3f800000c000000000000000	610002626364000000
print(hex(string.pack("<!4bi4bXi2", 1, 2, 3)), string.packsize("!8bdj"), string.packsize("bdj"))
-- expect: 01000000020000000300	24	17
print(string.unpack("<i3 z s2 n", string.pack("<i3 z s2 n", -5, "zero", "sized", 0.25)))
-- expect: -5	zero	sized	0.25	24
print(string.unpack("B", "abc", -1))
-- expect: 99	4
