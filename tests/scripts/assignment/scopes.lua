-- A local starts after its statement, and repeat's condition sees the body's locals.
local x = 1
do
  local x = x + 1
  local x, y = x * 10, x
  print(x, y)
end
-- expect: 20	2
print(x)
-- expect: 1
local f = function() return f end
local function g() return g end
print(f(), g() == g)
-- expect: nil	true
repeat local done = x > 2; x = x + 1 until done
print(x)
-- expect: 4
for _ = 1, 2 do
  local fresh
  print(fresh)
  fresh = "stale"
end
-- expect: nil
-- expect: nil
