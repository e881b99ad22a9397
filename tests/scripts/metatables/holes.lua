-- A nil in the middle of a sequence is absent, for both metamethods.
local t = setmetatable({ 1, 2, 3 }, {
  __index = function(_, i) return "hole " .. i end,
  __newindex = function(_, i) print("write to hole", i) end,
})
t[2] = nil
for i = 1, 4 do t[i] = t[i] end
-- expect: write to hole	2
-- expect: write to hole	4
print(t[1], t[2])
-- expect: 1	hole 2
