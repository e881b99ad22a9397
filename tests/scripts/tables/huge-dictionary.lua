-- A huge dictionary is rebuilt a little at each insertion, and every key is found meanwhile.
local t, wrong, count = {}, 0, 70000
for i = 1, count do
  t[-i] = i
  if i % 3 == 0 then t[-(i // 3)] = nil end
  local probe = i * 7919 % 10007 * i // 10000 + 1
  if t[-probe] ~= (probe > i // 3 and probe <= i and probe or nil) then wrong = wrong + 1 end
end
local left = 0
for key, value in pairs(t) do
  left = left + 1
  if key ~= -value then wrong = wrong + 1 end
end
print(wrong, left) -- expect: 0	46667
