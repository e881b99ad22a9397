-- Every number of values crosses a switch both ways, to every number of wanted results.
local function body(...)
  local sent = table.pack(...)
  while true do
    coroutine.yield(table.unpack(sent, 1, sent.n))
    local a = coroutine.yield(table.unpack(sent, 1, sent.n))
    local b, c, d = coroutine.yield(a, table.unpack(sent, 1, sent.n))
    sent = table.pack(coroutine.yield(b, c, d))
  end
end

local function digest(step)
  local hash = 0
  local function add(...)
    hash = hash * 31 + select("#", ...)
    for _, value in pairs { ... } do hash = hash + (value == true and 1000 or value) end
  end
  for round = 1, 300 do
    local values = { string.byte(("abcdefghijklmnopqrstuvwxyz"):rep(3), round % 5 + 1, round % 23 * 3) }
    step(table.unpack(values))
    add((step(table.unpack(values))))
    local a, b, c = step(table.unpack(values))
    add(a, b, c)
    add(step(table.unpack(values)))
    add(step())
  end
  return hash
end

local thread = coroutine.create(body)
print(digest(coroutine.wrap(body)))
print(digest(function(...) return coroutine.resume(thread, ...) end))
-- expect: 1158577430199064509
-- expect: 4304191846578265389
