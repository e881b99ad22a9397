-- The kinds of worst case, and the large operands that they share. A case is two pieces of source:
-- what sets it up, and one pass of the work.
local kinds = {}

-- A pass is so much work that a few thousand of them must exhaust the budget. If the work is not
-- charged, the passes finish and the test fails.
function kinds.charged(setup, pass) return { setup = setup, pass = pass, passes = 4000 } end

-- A pass must take about as long as its instructions do, whatever its operands. It is repeated until
-- the budget ends, which would take hours if it walked through those operands.
function kinds.flat(setup, pass) return { setup = setup, pass = pass, passes = math.maxinteger } end

-- One pass would never end, or would fill any memory.
function kinds.runaway(setup, pass) return { setup = setup, pass = pass, passes = 1, once = true } end

-- Each call makes a new megabyte.
function text(piece) piece = piece or "x" return piece:rep(1000000 // #piece) end

function list(count, value)
  local result = {}
  for index = 1, count or 50000 do result[index] = value or index end
  return result
end

function dictionary(count)
  local result = {}
  for index = 1, count or 50000 do result[index + 0.5] = index end
  return result
end

-- A table whose metamethod `event` leads through many others.
function chain(event, last)
  for _ = 1, 1900 do last = setmetatable({}, { [event] = last }) end
  return last
end

-- Many small objects (a power of two), linked in an order that defeats the processor's caches.
function tangle(count)
  local nodes = {}
  for index = 1, count do nodes[index] = { false } end
  for index = 1, count do nodes[index][1] = nodes[(index * 1664525 + 1) % count + 1] end
  return nodes[1]
end

-- Calls `action` under many frames.
function deep(depth, action)
  if depth == 0 then return (action()) end
  return (deep(depth - 1, action))
end

function file_of(contents, name)
  assert(io.open(name or "data", "w")):write(contents):close()
  return assert(io.open(name or "data", "r+"))
end

function spin() while true do end end

return kinds
