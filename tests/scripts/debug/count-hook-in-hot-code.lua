-- flags: --allow-debug
-- A hook with a large count sleeps between its events, and must not lose any.
local function events_in(count, work)
  local events = 0
  debug.sethook(function() events = events + 1 end, "", count)
  work()
  debug.sethook()
  return events
end

local list = {}
for i = 1, 20000 do list[i] = i end
local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
for _, work in ipairs {
  function() local x = 0 for i = 1, 30000 do x = x + i end end,
  function() for _ in pairs(list) do end end,
  function() for _ = 1, 100 do depth(100) end end,
  function() for _ = 1, 5000 do coroutine.isyieldable() pcall(depth, 1) end end,
} do
  -- A count of 50 is kept exactly.
  local exact, sleeping = events_in(50, work), events_in(1000, work)
  assert(math.abs(exact / 20 - sleeping) <= 1 and sleeping >= 15)
end

-- It is there while it sleeps.
local function hook() end
debug.sethook(hook, "", 100000)
local found, mask, count = debug.gethook()
debug.sethook()
print(found == hook, mask, count) -- expect: true		100000

-- It ends a loop, and does so again after the error is caught.
debug.sethook(function() error("too long", 0) end, "", 20000)
local _, first = pcall(function() while true do end end)
local _, second = pcall(function() local function again() return again() end again() end)
debug.sethook()
print(first, second) -- expect: too long	too long

-- A coroutine is charged for its own instructions, and for no others.
local events = 0
local worker = coroutine.create(function() while true do for _ = 1, 20 do end coroutine.yield() end end)
debug.sethook(worker, function() events = events + 1 end, "", 5000)
for _ = 1, 20 do
  coroutine.resume(worker)
  for _ = 1, 10000 do end
end
print(events) -- expect: 0
for _ = 1, 2000 do coroutine.resume(worker) end
print(events >= 4) -- expect: true
