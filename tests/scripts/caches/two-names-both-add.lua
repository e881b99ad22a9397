-- A field is added through each of two names for one table.
local function f(a, b, n)
  if a.id > b.id then return end
  a.count = 0
  b.list = a
  a.count = n + 1
end
local total = 0
for i = 1, 20000 do
  local t, u = {id = i}, {id = i}
  f(t, i % 2 == 0 and t or u, i)
  if t.list then total = total + t.list.id end
end
print(total)
-- expect: 100010000
