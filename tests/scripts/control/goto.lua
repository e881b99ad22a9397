-- goto continues, leaves nested loops, and builds loops of its own.
for i = 1, 3 do
  if i == 2 then goto continue end
  local doubled = i * 2
  print(doubled)
  ::continue::
end
-- expect: 2
-- expect: 6
for i = 1, 3 do
  for j = 1, 3 do
    if i * j == 4 then print(i, j) goto found end
  end
end
::found::
-- expect: 2	2
do
  local n, getters = 0, {}
  ::again::
  local own = n
  getters[#getters + 1] = function() return own end
  n = n + 1
  if n < 3 then goto again end
  print(getters[1](), getters[2](), getters[3]())
end
-- expect: 0	1	2
