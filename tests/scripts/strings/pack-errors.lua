-- Values that do not fit and data that runs out are refused.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "string.pack('b', 128)"
-- expect: test:1: bad argument #2 to 'pack' (integer overflow)
try "string.pack('I1', -1)"
-- expect: test:1: bad argument #2 to 'pack' (unsigned overflow)
try "string.pack('i17', 1)"
-- expect: test:1: integral size (17) out of limits [1,16]
try "string.pack('c2', 'abc')"
-- expect: test:1: bad argument #2 to 'pack' (string longer than given size)
try "string.pack('z', 'a\\0')"
-- expect: test:1: bad argument #2 to 'pack' (string contains zeros)
try "string.pack('y')"
-- expect: test:1: invalid format option 'y'
try "string.unpack('i4', 'abc')"
-- expect: test:1: bad argument #2 to 'unpack' (data string too short)
try "string.unpack('b', 'a', 3)"
-- expect: test:1: bad argument #3 to 'unpack' (initial position out of string)
try "string.unpack('i9', ('\\1'):rep(9))"
-- expect: test:1: 9-byte integer does not fit into Lua Integer
try "string.packsize('s')"
-- expect: test:1: bad argument #1 to 'packsize' (variable-length format)
