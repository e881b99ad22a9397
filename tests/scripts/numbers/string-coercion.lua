-- Numerals in strings take part in arithmetic, and numbers in concatenation.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print("10" + 1, "10" + 1.0, "1e1" * 1, " 0x10 " - 0, -"2", "7" // "2", "7" % 4, "2" ^ 2, "1" / 2)
-- expect: 11	11.0	10.0	16	-2	3	3	4.0	0.5
print(1 .. "", 1.0 .. "", -0.0 .. "", 2 ^ 63 .. "", math.mininteger .. "")
-- expect: 1	1.0	-0.0	9.2233720368548e+18	-9223372036854775808
try "return 'ten' + 1"
-- expect: test:1: attempt to add a 'string' with a 'number'
try "return '1' + {}"
-- expect: test:1: attempt to add a 'string' with a 'table'
try "return '1' < 2"
-- expect: test:1: attempt to compare string with number
