-- tonumber at the ends of its range, and with a base.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(tonumber("9223372036854775807"), tonumber("9223372036854775808"), tonumber("-9223372036854775808"))
-- expect: 9223372036854775807	9.2233720368548e+18	-9223372036854775808
print(tonumber("-0x1"), tonumber("+1"), tonumber("- 1"), tonumber("1 2"), tonumber("1\0"), tonumber("."), tonumber("0x"))
-- expect: -1	1	nil	nil	nil	nil	nil
print(tonumber("-ff", 16), tonumber(" 101 ", 2), tonumber("1.0", 10), tonumber("", 2), tonumber("Z", 36))
-- expect: -255	5	nil	nil	35
print(tonumber(2.5), tonumber({}), tonumber(nil), tonumber(true))
-- expect: 2.5	nil	nil	nil
try "tonumber()"
-- expect: test:1: bad argument #1 to 'tonumber' (value expected)
try "tonumber(10, 16)"
-- expect: test:1: bad argument #1 to 'tonumber' (string expected, got number)
try "tonumber('1', 37)"
-- expect: test:1: bad argument #2 to 'tonumber' (base out of range)
