-- A loop sees a global or a library function change under it.
scale = 1
local total = 0
for i = 1, 90 do
  total = total + math.floor(i / 4) * (scale or 100) + #type(i)
  if i == 30 then scale = 2 end
  if i == 45 then math.floor = math.ceil end
  if i == 60 then scale = nil end
  if i == 70 then type = tostring end
  if i == 80 then math = { floor = function() return 0.5 end } end
end
print(total)
-- expect: 37747.0
