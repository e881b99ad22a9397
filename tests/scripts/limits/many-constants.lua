-- A function can hold more constants than fit in sixteen bits, and still name its variables.
local numbers = {}
for i = 1, 70000 do numbers[i] = i + 0.5 end
local source = "local t = {" .. table.concat(numbers, ",") .. "} t.late = 0.25 "
print(load(source .. "return #t, t[70000], t.late + 0.125")())
-- expect: 70000	70000.5	0.375
print(pcall(load(source .. "return t.absent.field", "=test")))
-- expect: false	test:1: attempt to index a nil value (field 'absent')
