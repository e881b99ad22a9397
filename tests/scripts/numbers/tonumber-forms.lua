-- tonumber follows Lua's numeral syntax, not the host language's.
print(tonumber("7e3"), tonumber("0x.8p2"), tonumber("  12\n"), tonumber("5."))
-- expect: 7000.0	2.0	12	5.0
print(tonumber("1e"), tonumber("1_000"), tonumber("inf"), tonumber("nan"), tonumber(""))
-- expect: nil	nil	nil	nil	nil
print(tonumber("zz", 36), tonumber("8", 8), tonumber("010"))
-- expect: 1295	nil	10
