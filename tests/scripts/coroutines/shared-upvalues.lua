-- A closure keeps a coroutine's local alive after the coroutine is dropped.
local step = coroutine.wrap(function()
  local state = { count = 0 }
  while true do
    coroutine.yield(function() state = { count = state.count + 1 } return state.count end)
    state.count = state.count * 10
  end
end)
local bump = step()
print(bump())
-- expect: 1
step()
print(bump())
-- expect: 11
step = nil
collectgarbage()
collectgarbage()
print(bump(), bump())
-- expect: 12	13
