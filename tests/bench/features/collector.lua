-- The collector: garbage of each kind, survivors, weak tables and finalizers.
local time, repeated = require "support.time", require "support.repeated"

local recent = {}

local function keeping(count, make)
  return function(i)
    recent[i % count + 1] = make(i)
    return 1
  end
end

repeated("empty tables", 60000, keeping(8, function() return {} end))
repeated("records", 50000, keeping(8, function(i) return { x = i, y = i, name = "point" } end))
repeated("growing arrays", 3000, keeping(8, function()
  local items = {}
  for i = 1, 100 do items[i] = i end
  return items
end))
repeated("long strings", 10000, keeping(8, function(i) return ("0123456789abcdef"):rep(i % 50) end))
repeated("survivors", 40000, keeping(20000, function(i) return { i, { i } } end))

time("full collection", 50000, function(n)
  local list
  for i = 1, n do list = { value = i, rest = list } end
  for _ = 1, 3 do collectgarbage() end
  return list.value
end)

for _, mode in ipairs { "k", "v" } do
  time("weak " .. mode, 20000, function(n)
    local cache = setmetatable({}, { __mode = mode })
    for _ = 1, n do cache[{}] = {} end
    collectgarbage()
    return next(cache) == nil
  end)
end

time("finalizers", 20000, function(n)
  local finalized = 0
  local meta = { __gc = function() finalized = finalized + 1 end }
  for _ = 1, n do setmetatable({}, meta) end
  collectgarbage()
  return finalized > n // 2
end)
