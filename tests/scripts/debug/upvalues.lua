-- flags: --allow-debug
-- Upvalues can be read, written, compared and joined, also in warm code.
local a, b = 1, 2
local function get_a() return a end
local function get_b() return b end
for _ = 1, 50 do get_a() end
print(debug.getupvalue(get_a, 1))
-- expect: a	1
print(debug.setupvalue(get_a, 1, 10), a, get_a(), debug.upvalueid(get_a, 1) == debug.upvalueid(get_b, 1))
-- expect: a	10	10	false
debug.upvaluejoin(get_a, 1, get_b, 1)
print(get_a(), debug.upvalueid(get_a, 1) == debug.upvalueid(get_b, 1))
-- expect: 2	true
