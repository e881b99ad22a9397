-- Library calls in a hot loop fail, call back, and are interrupted by the collector. None may happen twice.
local function shout(value) return string.upper(value) end
local function show(value) return tostring(value) end
local shown = 0
local object = setmetatable({}, { __tostring = function() shown = shown + 1 return "object" end })

local lengths = 0
for i = 1, 90 do
  local ok, text = pcall(shout, i % 30 == 0 and object or "word")
  if not ok then print(text:match "bad.*") end
  lengths = lengths + #show(i % 20 == 0 and object or i) + select("#", ("abc"):byte(1, i % 4))
end
print(lengths, shown)

local words = 0
for word in ("ab "):rep(300):gmatch "%a+" do words = words + #word:rep(3000) // 6000 end
print(words)

math.randomseed(7)
local function roll(sides) return math.random(sides) end
local total = 0
for i = 1, 90 do total = total + (pcall(roll, i % 30) and roll(1000) or 0) end
print(total)
-- expect: bad argument #1 to 'upper' (string expected, got table)
-- expect: bad argument #1 to 'upper' (string expected, got table)
-- expect: bad argument #1 to 'upper' (string expected, got table)
-- expect: 322	4
-- expect: 300
-- expect: 46293
