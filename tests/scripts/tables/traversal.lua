-- Every key is visited once, also while values are changed or cleared.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local t = { 10, 20, 30, x = 40, y = 50, [100] = 60, [2.5] = 70 }
local visits = 0
for key, value in pairs(t) do
  visits = visits + 1
  t[key] = value > 30 and value + 1 or nil
end
local sum = 0
for _, value in next, t do sum = sum + value end
print(visits, sum, next {}, pairs {} == next)
-- expect: 7	224	nil	true
print(pcall(next, {}, "absent"))
-- expect: false	invalid key to 'next'
try "for _ in pairs(nil) do end"
-- expect: test:1: bad argument #1 to 'for iterator' (table expected, got nil)
