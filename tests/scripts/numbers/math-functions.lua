-- The rest of the math library, with the older names that libraries still call.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(math.max(1, 2.5, 2), math.max(2, 2.0), math.min(2.0, 2), math.min(3), math.ult(1, -1), math.ult(-1, 1))
-- expect: 2.5	2	2.0	3	true	false
print(math.sqrt(16), math.exp(0), math.log(1), math.log(8, 2), math.log(1000, 10), math.log(81, 3), math.log(0))
-- expect: 4.0	1.0	0.0	3.0	3.0	4.0	-inf
print(math.sin(1), math.cos(1), math.tan(1), math.asin(1), math.acos(0), math.atan(1), math.atan(1, -1))
-- expect: 0.8414709848079	0.54030230586814	1.5574077246549	1.5707963267949	1.5707963267949	0.78539816339745	2.3561944901923
print(math.deg(math.pi), math.rad(90), math.pow(2, 10), math.ldexp(0.75, 4), math.frexp(12))
-- expect: 180.0	1.5707963267949	1024.0	12.0	0.75	4
print(math.log10(100), math.cosh(1), math.sinh(1), math.tanh(1))
-- expect: 2.0	1.5430806348152	1.1752011936438	0.76159415595576
try "math.max()"
-- expect: test:1: bad argument #1 to 'max' (value expected)
try "math.min(1, nil)"
-- expect: attempt to compare nil with number
