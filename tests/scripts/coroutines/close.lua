-- Closing a coroutine closes its pending variables and reports its error.
local function holding(on_close, body)
  local thread = coroutine.create(function()
    local held <close> = setmetatable({}, { __close = on_close })
    body()
  end)
  coroutine.resume(thread)
  return thread
end
local function report(_, problem) print("closing", problem) end
local parked = holding(report, coroutine.yield)
print(coroutine.close(parked), coroutine.status(parked), coroutine.close(parked))
-- expect: closing	nil
-- expect: true	dead	true
print(coroutine.close(holding(report, function() error("died", 0) end)))
-- expect: closing	died
-- expect: false	died
print(coroutine.close(holding(function() error("in close", 0) end, coroutine.yield)))
-- expect: false	in close
print(coroutine.close(coroutine.create(print)), pcall(coroutine.close, coroutine.running()))
-- expect: true	false	cannot close a running coroutine
