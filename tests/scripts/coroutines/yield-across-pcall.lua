-- A coroutine can yield inside pcall, and pcall still catches a later error.
local job = coroutine.wrap(function()
  return pcall(function()
    local reply = coroutine.yield("paused")
    error("got " .. reply, 0)
  end)
end)
print(job())
-- expect: paused
print(job("go"))
-- expect: false	got go
