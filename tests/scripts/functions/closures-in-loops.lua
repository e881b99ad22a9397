-- Each pass of each kind of loop has its own variables.
local made = {}
for i = 1, 2 do made[#made + 1] = function() i = i + 10 return i end end
for _, word in ipairs { "a", "b" } do made[#made + 1] = function() word = word .. "!" return word end end
local n = 0
while n < 2 do
  n = n + 1
  local own = n
  made[#made + 1] = function() return own + n end
end
repeat
  local own = n
  made[#made + 1] = function() return own end
  n = n + 1
until (function() return own end)() == 3
for _, f in ipairs(made) do print(f(), f()) end
-- expect: 11	21
-- expect: 12	22
-- expect: a!	a!!
-- expect: b!	b!!
-- expect: 5	5
-- expect: 6	6
-- expect: 2	2
-- expect: 3	3
