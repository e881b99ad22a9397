-- The variable that was meant is in a frame of the coroutine, which is gone when the error is shown.
local numbers = coroutine.wrap(function()
  local settings = { limit = 3 }
  coroutine.yield(1)
  return setings.limit
end)
print(numbers()) -- expect: 1
numbers()
-- expect error: did you mean `settings`?
