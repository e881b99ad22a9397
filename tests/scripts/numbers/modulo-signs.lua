-- % takes the sign of the divisor, and exact multiples give zero.
local function mod(a, b) return a % b end
print(mod(-48, 16), mod(48, -16), mod(0, 9), mod(-11, 4), mod(11, -4))
-- expect: 0	0	0	1	-1
print(mod(-2.5, 2), mod(3, math.huge), mod(-3, math.huge))
-- expect: 1.5	3.0	inf
print(mod(math.mininteger, -1), -11 // 4, math.fmod(-11, 4))
-- expect: 0	-3	-3
