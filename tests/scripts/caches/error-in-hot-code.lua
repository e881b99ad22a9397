-- An error deep in hot code names the right variable and line, and loses no update.
local source = [[
  local log, items = ...
  local function weight(item)
    log.calls = log.calls + 1
    return item.size.grams * 2
  end
  for i = 1, #items do log.total = log.total + weight(items[i]) end
]]
local log, items, whole = { calls = 0, total = 0 }, {}, { size = { grams = 3 } }
for i = 1, 80 do items[i] = i == 75 and {} or whole end
print(pcall(load(source, "=hot"), log, items))
-- expect: false	hot:4: attempt to index a nil value (field 'size')
print(log.calls, log.total)
-- expect: 75	444
