-- A discrete-event simulation of a container port. Ships, lorries and repair crews are
-- coroutines that wait for time to pass, for equipment, or for each other.
local function generator(seed)
  return function(low, high)
    seed = seed * 69621 % 2147483647
    return low + seed % (high - low + 1)
  end
end

local function class()
  local methods = {}
  methods.__index = methods
  return setmetatable(methods, {
    __call = function(_, ...)
      local object = setmetatable({}, methods)
      object:init(...)
      return object
    end,
  })
end

local Simulation = class()

function Simulation:init()
  self.now, self.scheduled, self.agenda = 0, 0, {}
end

local function earlier(a, b)
  if a.time ~= b.time then return a.time < b.time end
  return a.order < b.order
end

-- The agenda is sorted latest first, so that the next event comes off its end.
function Simulation:schedule(delay, process, ...)
  self.scheduled = self.scheduled + 1
  local event = { time = self.now + delay, order = self.scheduled, process = process, values = { ... } }
  local low, high = 1, #self.agenda + 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    if earlier(event, self.agenda[middle]) then low = middle + 1 else high = middle end
  end
  table.insert(self.agenda, low, event)
end

function Simulation:spawn(body, ...) self:schedule(0, coroutine.create(body), ...) end

function Simulation:sleep(minutes)
  self:schedule(minutes, (coroutine.running()))
  coroutine.yield()
end

function Simulation:run(deadline)
  local unpack = table.unpack or unpack
  while #self.agenda > 0 and self.now < deadline do
    local event = table.remove(self.agenda)
    self.now = event.time
    assert(coroutine.resume(event.process, unpack(event.values)))
  end
end

local Queue = class()

function Queue:init() self.head, self.tail = 1, 0 end
function Queue:length() return self.tail - self.head + 1 end

function Queue:push(item)
  self.tail = self.tail + 1
  self[self.tail] = item
end

function Queue:pop()
  local item = self[self.head]
  if item ~= nil then self[self.head], self.head = nil, self.head + 1 end
  return item
end

-- Things that processes wait their turn for: equipment, containers, or messages.
local Store = class()

function Store:init(simulation, name, stock)
  self.simulation, self.name = simulation, name
  self.items, self.waiting = Queue(), Queue()
  self.served, self.waited, self.longest = 0, 0, 0
  for number = 1, stock or 0 do self:put { number = number, uses = 0 } end
end

function Store:put(item)
  local process = self.waiting:pop()
  if process then self.simulation:schedule(0, process, item) else self.items:push(item) end
end

function Store:get()
  local since, item = self.simulation.now, self.items:pop()
  if item == nil then
    self.waiting:push((coroutine.running()))
    self.longest = math.max(self.longest, self.waiting:length())
    item = coroutine.yield()
  end
  self.served, self.waited = self.served + 1, self.waited + self.simulation.now - since
  return item
end

function Store:borrow(action, ...)
  local unit = self:get()
  unit.uses = unit.uses + 1
  local ok, problem = pcall(action, ...)
  self:put(unit)
  return ok, problem
end

local port, between = Simulation(), generator(90210)
local berths, cranes = Store(port, "berths", 4), Store(port, "cranes", 6)
local gates, yard = Store(port, "gates", 3), Store(port, "yard")
local totals = { sailed = 0, tonnes = 0, dwell = 0, refused = 0 }

local function unload(hold, finished)
  for _, container in ipairs(hold) do
    assert(cranes:borrow(port.sleep, port, between(2, 4) + math.floor(container.tonnes / 12)))
    container.landed = port.now
    yard:put(container)
  end
  finished:put(#hold)
end

local function ship()
  local holds = {}
  for h = 1, between(2, 4) do
    holds[h] = {}
    for c = 1, between(8, 24) do holds[h][c] = { tonnes = between(3, 30), declared = between(1, 25) > 1 } end
  end
  assert(berths:borrow(function()
    port:sleep(between(15, 40))
    local finished = Store(port, "holds")
    for _, hold in ipairs(holds) do port:spawn(unload, hold, finished) end
    for _ = 1, #holds do finished:get() end
  end))
  totals.sailed = totals.sailed + 1
end

local function inspect(container)
  port:sleep(between(1, 3))
  if not container.declared then error { delay = between(30, 90) } end
end

local function lorry()
  while true do
    local container = yard:get()
    local cleared, problem = gates:borrow(inspect, container)
    if not cleared then
      totals.refused = totals.refused + 1
      port:sleep(problem.delay)
    end
    totals.tonnes = totals.tonnes + container.tonnes
    totals.dwell = totals.dwell + port.now - container.landed
    port:sleep(between(20, 70))
  end
end

local function every(low, high, body)
  while true do
    port:sleep(between(low, high))
    port:spawn(body)
  end
end

port:spawn(every, 10, 90, ship)
port:spawn(every, 200, 600, function() assert(cranes:borrow(port.sleep, port, between(45, 180))) end)
for _ = 1, 56 do port:spawn(lorry) end
port:run(1000 * (tonumber(arg[1]) or 90))

for _, store in ipairs { berths, cranes, gates, yard } do
  print(store.name, store.served, store.waited, store.longest)
end
print("totals", port.scheduled, totals.sailed, totals.tonnes, totals.dwell, totals.refused)
