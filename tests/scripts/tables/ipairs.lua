-- ipairs stops at the first nil, sees changes, and honours __index.
local t = { "a", false, nil, "d" }
for i, value in ipairs(t) do
  print(i, value)
  if i == 2 then t[3] = "late" end
end
-- expect: 1	a
-- expect: 2	false
-- expect: 3	late
-- expect: 4	d
local virtual = setmetatable({}, { __index = function(_, i) return i < 3 and i * i or nil end })
for i, value in ipairs(virtual) do print(i, value) end
-- expect: 1	1
-- expect: 2	4
