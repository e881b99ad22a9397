-- One hot read and one hot write meet shapes and dictionaries, with keys that come and go.
local function churn(keys, rounds)
  local counts, total = {}, 0
  for i = 1, rounds do
    local key = keys[i * 7 % #keys + 1]
    counts[key] = i % 11 ~= 0 and (counts[key] or 0) + 1 or nil
    total = total + (counts[key] or 100) + (counts[keys[1]] or 0)
  end
  return total
end

local function keys_from(count, make)
  local keys = {}
  for i = 1, count do keys[i] = make(i) end
  return keys
end

print(churn(keys_from(5, function(i) return "k" .. i end), 200))
print(churn(keys_from(90, function(i) return "k" .. i end), 400))
print(churn(keys_from(9, function(i) return ("long"):rep(12) .. i end), 200))
print(churn(keys_from(50, function() return {} end), 400))
print(churn(keys_from(50, function(i) return function() return i end end), 400))
print(churn(keys_from(50, function(i) return (i - 20) << 40 end), 400))
print(churn(keys_from(50, function(i) return i - 3.0 end), 400))
print(churn({ true, false, 0.5, "x", 3, print }, 200))

-- A queue outgrows its array part and moves to the hash.
local queue, first, last = {}, 1, 0
for i = 1, 5000 do
  last = last + 1
  queue[last] = i
  if i % 10 ~= 0 then queue[first], first = nil, first + 1 end
end
print(queue[first], queue[last], queue[first - 1])
-- expect: 3663
-- expect: 5187
-- expect: 3655
-- expect: 6268
-- expect: 6268
-- expect: 6268
-- expect: 6268
-- expect: 3701
-- expect: 4501	5000	nil
