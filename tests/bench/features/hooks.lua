-- Loops under a count hook, as a sampling profiler or a timeout guard sets one.
local time = require "support.time"

local function work(n)
  local x = 0
  for i = 1, n do x = (x + i) & 0xffff end
  return x
end

time("loop without a hook", 3000000, work)

time("loop with a count hook", 3000000, function(n)
  local called = false
  debug.sethook(function() called = true end, "", 100000)
  local answer = work(n)
  debug.sethook()
  return called and answer
end)
