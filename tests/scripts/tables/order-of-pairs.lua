-- A sequence is visited in order, then fields in the order they were added.
local function keys(t)
  local found = {}
  for key in pairs(t) do found[#found + 1] = key end
  return table.concat(found, " ")
end
local t = { zebra = 1, "first", apple = 2, "second" }
t.mango, t.apple = 3, 4
t[3] = "third"
print(keys(t))
-- expect: 1 2 3 zebra apple mango
local large, added = {}, {}
for i = 1, 200 do
  added[i] = "k" .. i * 37 % 211
  large[added[i]] = i
end
print(keys(large) == table.concat(added, " "))
-- expect: true
