-- A day in an office tower: passengers and lifts are coroutines that sleep and wait for signals,
-- on a scheduler with a heap of timers.
local state = 1853
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local timers, now, serial = {}, 0, 0
local function earlier(a, b) return a.time < b.time or (a.time == b.time and a.serial < b.serial) end

local function schedule(thread, delay, value)
  serial = serial + 1
  local at, timer = #timers + 1, { time = now + delay, serial = serial, thread = thread, value = value }
  while at > 1 and earlier(timer, timers[math.floor(at / 2)]) do
    timers[at] = timers[math.floor(at / 2)]
    at = math.floor(at / 2)
  end
  timers[at] = timer
end

local function next_timer()
  local first, last, at = timers[1], table.remove(timers), 1
  while 2 * at <= #timers do
    local child = 2 * at
    if timers[child + 1] and earlier(timers[child + 1], timers[child]) then child = child + 1 end
    if not earlier(timers[child], last) then break end
    timers[at], at = timers[child], child
  end
  if #timers > 0 then timers[at] = last end
  return first
end

local function spawn(body, value) schedule(coroutine.create(body), 0, value) end
local function sleep(delay)
  schedule(coroutine.running(), delay)
  coroutine.yield()
end
local function wait_in(queue)
  table.insert(queue, (coroutine.running()))
  return coroutine.yield()
end

local FLOORS, CAPACITY = 20, 10
local halls, inside, waits = {}, 0, {}
for floor = 1, FLOORS do halls[floor] = { up = {}, down = {} } end

local function passenger(trips)
  local floor = 1
  inside = inside + 1
  for trip = 1, trips do
    local goal, asked = trip == trips and 1 or random(FLOORS), now
    if goal ~= floor then
      local lift = wait_in(halls[floor][goal > floor and "up" or "down"])
      local minutes = math.floor((now - asked) / 60)
      waits[minutes] = (waits[minutes] or 0) + 1
      wait_in(lift.stops[goal])
      floor = goal
    end
    sleep(random(900))
  end
  inside = inside - 1
end

local function wanted_beyond(lift, step)
  for floor = lift.floor + step, step > 0 and FLOORS or 1, step do
    if #lift.stops[floor] + #halls[floor].up + #halls[floor].down > 0 then return true end
  end
  return false
end

local function run_lift(lift)
  for floor = 1, FLOORS do lift.stops[floor] = {} end
  repeat
    local leaving, moved = lift.stops[lift.floor], 0
    while #leaving > 0 do
      schedule(table.remove(leaving), 0)
      lift.load, moved = lift.load - 1, moved + 1
    end
    if #halls[lift.floor][lift.step > 0 and "up" or "down"] == 0 and not wanted_beyond(lift, lift.step) then lift.step = -lift.step end
    local queue = halls[lift.floor][lift.step > 0 and "up" or "down"]
    while #queue > 0 and lift.load < CAPACITY do
      schedule(table.remove(queue, 1), 0, lift)
      lift.load, moved = lift.load + 1, moved + 1
    end
    sleep(moved > 0 and 6 + moved or 2)
    if wanted_beyond(lift, lift.step) then lift.floor = lift.floor + lift.step end
  until inside == 0
end

spawn(function(count)
  inside = inside + 1
  for _ = 1, count do
    spawn(passenger, 2 + random(4))
    sleep(random(14))
  end
  inside = inside - 1
end, 10 * (tonumber(arg[1]) or 900))
for i = 1, 6 do spawn(run_lift, { floor = i, step = 1, load = 0, stops = {} }) end
while #timers > 0 do
  local timer = next_timer()
  now = timer.time
  assert(coroutine.resume(timer.thread, timer.value))
end
print(now, serial, waits[0], waits[1], waits[2])
