-- Decimal and hexadecimal numerals, and where an integer becomes a float or wraps.
print(3, 3., .5, 3e2, 3E-2, 314.16e+0, 007)
-- expect: 3	3.0	0.5	300.0	0.03	314.16	7
print(0xff, 0XA, 0x.1, 0xA.8p1, 0x1P-2, 0x1e2)
-- expect: 255	10	0.0625	21.0	0.25	482
print(9223372036854775807, 9223372036854775808, -9223372036854775808)
-- expect: 9223372036854775807	9.2233720368548e+18	-9.2233720368548e+18
print(0x7fffffffffffffff, 0xffffffffffffffff, 0x10000000000000001)
-- expect: 9223372036854775807	-1	1
print(1e308 * 10, 1e999, 5e-324, 1 .. 2)
-- expect: inf	inf	4.9406564584125e-324	12
