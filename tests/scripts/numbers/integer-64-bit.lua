-- Integers are 64-bit, wrap, and compare exactly with floats.
print(1 << 40, 3000000000 * 3, math.maxinteger + 1 == math.mininteger)
-- expect: 1099511627776	9000000000	true
print((1 << 53) + 1 == 2.0 ^ 53, math.maxinteger < 2.0 ^ 63)
-- expect: false	true
print(-1 >> 1, 1 << 64, 9223372036854775808)
-- expect: 9223372036854775807	0	9.2233720368548e+18
