-- Rounding gives an integer when one fits.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

for _, x in ipairs { 2.5, -2.5, 3, -0.5, 1e100, -2.0 ^ 63, 2.0 ^ 63 } do print(math.floor(x), math.ceil(x), math.modf(x)) end
-- expect: 2	3	2	0.5
-- expect: -3	-2	-2	-0.5
-- expect: 3	3	3	0.0
-- expect: -1	0	0	-0.5
-- expect: 1e+100	1e+100	1e+100	0.0
-- expect: -9223372036854775808	-9223372036854775808	-9223372036854775808	0.0
-- expect: 9.2233720368548e+18	9.2233720368548e+18	9.2233720368548e+18	0.0
print(math.tointeger(3.0), math.tointeger(3.5), math.tointeger(2 ^ 63), math.modf(math.huge))
-- expect: 3	nil	nil	inf	0.0
print(math.abs(-3), math.abs(-3.5), math.abs(math.mininteger), math.floor("3.7"))
-- expect: 3	3.5	-9223372036854775808	3
print(math.fmod(7, -3), math.fmod(-7, 3), math.fmod(7.5, 2), math.fmod(math.mininteger, -1))
-- expect: 1	-1	1.5	0
try "math.fmod(1, 0)"
-- expect: test:1: bad argument #2 to 'fmod' (zero)
try "math.floor({})"
-- expect: test:1: bad argument #1 to 'floor' (number expected, got table)
