-- A float with an integer value is that integer; any value but nil and NaN is a key.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local t, other = {}, {}
t[1.0], t[2 ^ 53], t[1.5], t["1"], t[true], t[false], t[other], t[print] = "a", "b", "c", "d", "e", "f", "g", "h"
print(t[1], t[1 << 53], t[1.5], t["1"], t[true], t[false], t[other], t[print], t[{}], t[nil], t[0 / 0])
-- expect: a	b	c	d	e	f	g	h	nil	nil	nil
print(next { [3.0] = true })
-- expect: 3	true
t[0], t[-1], t[math.mininteger], t[2 ^ 63] = 0, -1, "min", "float"
print(t[0.0], t[-1.0], t[-2 ^ 63], t[math.maxinteger], #t)
-- expect: 0	-1	min	nil	1
try "local t = {} t[nil] = 1"
-- expect: test:1: table index is nil
try "return { [0 / 0] = 1 }"
-- expect: test:1: table index is NaN
