-- Closures that copy their variables, share them, or are never made until something unusual happens.
local function each(count, action)
  for i = 1, count do action(i) end
end

local function run(round, kept)
  local fixed, total = { round }, 0
  local function countdown(n) return n == 0 and fixed[1] or countdown(n - 1) end
  each(3, function(i) total = total + i * fixed[1] end)
  local late = function() return fixed[1] + round end
  if round % 40 == 0 then kept[#kept + 1] = late end
  local changed = round
  local function read() return changed end
  changed = changed + 1
  return total + countdown(2) + read()
end

local kept, sum = {}, 0
for round = 1, 120 do sum = sum + run(round, kept) end
print(sum, kept[1](), kept[2](), kept[3]())

local getters = {}
for i = 1, 60 do
  local square = i * i
  getters[i] = function() return function() return i + square end end
end
print(getters[1]()(), getters[60]()())
-- expect: 58200	80	160	240
-- expect: 2	3660
