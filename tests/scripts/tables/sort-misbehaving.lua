-- A comparison that lies or empties the table may fail the sort, but nothing worse.
local t = {}
for i = 1, 50 do t[i] = i end
pcall(table.sort, t, function() return true end)
local sum = 0
for i = 1, 50 do sum = sum + t[i] end
print(sum)
-- expect: 1275
pcall(table.sort, t, function(a, b)
  for i = 1, 50 do t[i] = nil end
  collectgarbage()
  return a < b
end)
print(#t <= 50)
-- expect: true
