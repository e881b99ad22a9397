-- Bitwise operators work on 64 bits, and take floats that hold integers.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local a, b = 0xF0, 0x3C
print(a & b, a | b, a ~ b, ~a, a << 4, a >> 4, a << -4, a >> -4)
-- expect: 48	252	204	-241	3840	15	15	3840
for _, n in ipairs { 0, 1, 63, 64, -63, -64, math.mininteger } do print(-1 << n, -1 >> n) end
-- expect: -1	-1
-- expect: -2	9223372036854775807
-- expect: -9223372036854775808	1
-- expect: 0	0
-- expect: 1	-9223372036854775808
-- expect: 0	0
-- expect: 0	0
print(2.0 ^ 53 | 0, 3.0 << 1)
-- expect: 9007199254740992	6
try "return 1.5 & 1"
-- expect: test:1: number has no integer representation
try "local big = 2 ^ 63 return big | 0"
-- expect: test:1: number (local 'big') has no integer representation
try "return {} ~ 1"
-- expect: test:1: attempt to perform bitwise operation on a table value
try "local word = 'abc' return word & 1"
-- expect: test:1: attempt to perform bitwise operation on a string value (local 'word')
