-- The clocks, and sleeping.
local system = require "system"
local start = system.monotime()
system.sleep(0.02)
print(system.monotime() - start >= 0.02, math.abs(system.gettime() - os.time()) < 60, math.type(start))
local last = start
for _ = 1, 20000 do
  local now = system.monotime()
  assert(now >= last)
  last = now
end
print(select(2, pcall(system.sleep, "long")):match "%(.*") -- It has two names, and lua5.4 gives either.
