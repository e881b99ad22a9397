-- A hot call site meets other closures of the same function, and then other callables.
local function adder(n) return function(x) return x + n end end
local callees = { adder(1), adder(100), math.abs, setmetatable({}, { __call = function(_, x) return -x end }) }
local step, total = callees[1], 0
for i = 1, 120 do
  total = total + step(i)
  if i % 30 == 0 then step = callees[i // 30 + 1] end
end
print(total)
-- expect: 3960
