-- Integers stay integers, except under / and ^.
local i, f = 7, 2.0
print(i + 1, i + f, i - f, i * 2, i * f, i / 7, i ^ 2, i // 2, i // f, i % 2, i % f, -i, -f)
-- expect: 8	9.0	5.0	14	14.0	1.0	49.0	3	3.0	1	1.0	-7	-2.0
print(math.type(i), math.type(f), math.type("7"), f == 2, 1e15, 1e100, 123456789012345678.0)
-- expect: integer	float	nil	true	1e+15	1e+100	1.2345678901235e+17
