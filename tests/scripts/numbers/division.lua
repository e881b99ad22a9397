-- Floor division and modulo, at every sign, by zero, and at the smallest integer.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

for _, pair in ipairs { { 7, 2 }, { -7, 2 }, { 7, -2 }, { -7, -2 }, { 7.5, -2 }, { -6.0, 3 } } do
  print(pair[1] // pair[2], pair[1] % pair[2])
end
-- expect: 3	1
-- expect: -4	1
-- expect: -4	-1
-- expect: 3	-1
-- expect: -4.0	-0.5
-- expect: -2.0	-0.0
local zero, min = 0, math.mininteger
print(1 / zero, -1 / zero, 1.0 // zero, min // -1, min % -1, -min, min // 2, min % 3)
-- expect: inf	-inf	inf	-9223372036854775808	0	-9223372036854775808	-4611686018427387904	1
print(5 // math.huge, -5 // math.huge, 5 % -math.huge, 1 % 0.0 ~= 1 % 0.0)
-- expect: 0.0	-0.0	-inf	true
try "return 1 // 0"
-- expect: test:1: attempt to divide by zero
try "return 1 % 0"
-- expect: test:1: attempt to perform 'n%0'
