-- The table library, traversal, and tables used as arrays, queues, dictionaries and sets.
local time, repeated = require "support.time", require "support.repeated"

local function sequence(n)
  local items = {}
  for i = 1, n do items[i] = i * 7919 % 100003 end
  return items
end

local function names(n)
  local keys = sequence(n)
  for i = 1, n do keys[i] = "key" .. keys[i] .. "." .. i end
  return keys
end

time("fill", 300000, function(n) return #sequence(n) end)

time("fill backwards", 60000, function(n)
  local items = {}
  for i = n, 1, -1 do items[i] = i end
  return #items
end)

time("insert and remove last", 60000, function(n)
  local stack, total = {}, 0
  for i = 1, n do table.insert(stack, i) end
  for _ = 1, n do total = total + table.remove(stack) end
  return total
end)

time("insert and remove first", 4000, function(n)
  local items = sequence(100)
  for _ = 1, n do table.insert(items, 1, table.remove(items, 2)) end
  return items[1]
end)

time("queue", 100000, function(n)
  local queue, first, last = sequence(500), 1, 500
  for _ = 1, n do
    last = last + 1
    queue[last], queue[first] = queue[first], nil
    first = first + 1
  end
  return queue[first]
end)

time("sparse integers", 50000, function(n)
  local set, found = {}, 0
  for i = 1, n do set[i * 104729] = true end
  for i = 1, n do found = found + (set[i * 209458] and 1 or 0) end
  return found
end)

time("float keys", 40000, function(n)
  local set = {}
  for i = 1, n do set[i + 0.5] = i end
  return set[n + 0.5]
end)

time("object keys", 30000, function(n)
  local rank, objects = {}, {}
  for i = 1, n do objects[i] = {} end
  for i, object in ipairs(objects) do rank[object] = i end
  return rank[objects[n]]
end)

time("dictionary", 15000, function(n)
  local keys, index, total = names(n), {}, 0
  for i, key in ipairs(keys) do index[key] = i end
  for _, key in ipairs(keys) do total = total + index[key] end
  return total
end)

time("dictionary churn", 80000, function(n)
  local keys, live = names(2000), {}
  for i = 1, n do live[keys[i % 2000 + 1]], live[keys[(i + 1700) % 2000 + 1]] = i, nil end
  return live[keys[n % 2000 + 1]]
end)

time("drain with next", 500, function(n)
  local pending, total = {}, 0
  for i, key in ipairs(names(n)) do pending[key] = i end
  while next(pending) do
    local key, value = next(pending)
    pending[key], total = nil, total + value
  end
  return total
end)

time("drain array with next", 2000, function(n)
  local pending, total = sequence(n), 0
  for key, value in function() return next(pending) end do
    pending[key], total = nil, total + value
  end
  return total
end)

local function traversal(iterate, items)
  return function()
    local total = 0
    for _, value in iterate(items) do total = total + value end
    return total
  end
end

local short, record, index = sequence(8), { x = 1, y = 2, width = 3, height = 4 }, {}
for i, key in ipairs(names(1000)) do index[key] = i end

repeated("ipairs", 200, traversal(ipairs, sequence(1000)))
repeated("pairs array", 200, traversal(pairs, sequence(1000)))
repeated("pairs record", 30000, traversal(pairs, record))
repeated("pairs dictionary", 200, traversal(pairs, index))

repeated("copy record", 15000, function()
  local copy = {}
  for key, value in pairs(record) do copy[key] = value end
  return copy.width
end)

repeated("table.pack", 40000, function(i) return table.pack(i, nil, i).n end)
repeated("table.unpack", 50000, function() return (select(8, table.unpack(short))) end)
repeated("table.concat short", 30000, function() return #table.concat({ "a", "b", "c" }, ", ") end)
repeated("raw access", 50000, function(i) return rawget(rawset(record, "x", i), "x") + rawlen(short) end)

time("table.move", 100000, function(n) return #table.move(table.move(sequence(n), 1, n, 1, {}), 1, n, 3) end)
time("table.concat", 40000, function(n) return #table.concat(sequence(n), ",") end)

local function sorting(make, before)
  return function(n)
    local items = make(n)
    table.sort(items, before)
    return items[n // 2]
  end
end

time("table.sort numbers", 15000, sorting(sequence))
time("table.sort strings", 8000, sorting(names))
time("table.sort function", 8000, sorting(sequence, function(a, b) return a > b end))
