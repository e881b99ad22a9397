-- select counts from either end.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(select(2, "a", "b", "c"))
-- expect: b	c
print(select(-1, "a", "b", "c"), select(-3, "a", "b", "c"))
-- expect: c	a	b	c
print(select("#"), select("#", nil, nil), select("#", select(9, 1)), select(2.0, "a", "b"), select("1", "z"))
-- expect: 0	2	0	b	z
try "select(0)"
-- expect: test:1: bad argument #1 to 'select' (index out of range)
try "select(-2, 1)"
-- expect: test:1: bad argument #1 to 'select' (index out of range)
try "select('x')"
-- expect: test:1: bad argument #1 to 'select' (number expected, got string)
