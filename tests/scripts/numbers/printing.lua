-- Floats print with fourteen digits, and always look like floats.
print(0.1, 0.1 + 0.2, 100.0, 1e14, 1e15, 123456789012345.0, 1e-4, 1e-5, 2 ^ 53)
-- expect: 0.1	0.3	100.0	1e+14	1e+15	1.2345678901234e+14	0.0001	1e-05	9.007199254741e+15
print(99999999999999.9, 0.99999999999999994, -1.5e-300, math.huge, -math.huge, math.pi)
-- expect: 1e+14	1.0	-1.5e-300	inf	-inf	3.1415926535898
print(math.maxinteger, math.mininteger, 0, -10)
-- expect: 9223372036854775807	-9223372036854775808	0	-10
