-- Two names for one table; a field is added through one and read through the other.
local function f(a, b)
  local n = a.id + b.id
  a.mark = true
  return b.mark
end
local wrong = 0
for i = 1, 20000 do
  local t, u = {id = i}, {id = i}
  local same = i > 10000
  if f(t, same and t or u) ~= (same or nil) then wrong = wrong + 1 end
end
print("wrong answers:", wrong)
-- expect: wrong answers:	0
