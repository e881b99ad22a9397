-- rep, reverse, case and char, with numbers accepted as strings.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(("ab"):rep(3), ("ab"):rep(3, "-"), ("ab"):rep(1, "-"), #("ab"):rep(0, "-"), #("ab"):rep(-1), (""):rep(3, ","))
-- expect: ababab	ab-ab-ab	ab	0	0	,,
print(("Mixed é 1"):upper(), ("Mixed É 1"):lower(), ("a\0b"):reverse():byte(1, -1))
-- expect: MIXED é 1	mixed É 1	98	0	97
print(string.char(72, 105), #string.char(), string.len(1234), string.rep(1.5, 2))
-- expect: Hi	0	4	1.51.5
try "string.char(256)"
-- expect: test:1: bad argument #1 to 'char' (value out of range)
try "string.rep()"
-- expect: test:1: bad argument #1 to 'rep' (string expected, got no value)
try "('x'):sub(1.5)"
-- expect: test:1: bad argument #1 to 'sub' (number has no integer representation)
