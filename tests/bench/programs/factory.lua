-- Simulates a production line event by event: a scheduler over a binary heap, and stations that
-- inherit most of their behaviour through a class library of the usual kind.
local Object = {}
Object.__index = Object

function Object:extend()
  local subclass = { super = self }
  subclass.__index = subclass
  return setmetatable(subclass, self)
end

function Object:new(...)
  local instance = setmetatable({}, self)
  instance:initialize(...)
  return instance
end

local Dice = Object:extend()

function Dice:initialize(seed) self.state = seed end

function Dice:between(low, high)
  self.state = self.state * 16807 % 2147483647
  return low + self.state % (high - low + 1)
end

local Queue = Object:extend()

function Queue:initialize() self.items, self.first, self.last = {}, 1, 0 end
function Queue:size() return self.last - self.first + 1 end
function Queue:is_empty() return self.last < self.first end

function Queue:push(item)
  self.last = self.last + 1
  self.items[self.last] = item
end

function Queue:pop()
  local item = self.items[self.first]
  self.items[self.first] = nil
  self.first = self.first + 1
  return item
end

-- The scheduler -----------------------------------------------------------------------------------

local Scheduler = Object:extend()

function Scheduler:initialize()
  self.now, self.serial, self.heap = 0, 0, {}
  self.dice = Dice:new(20240229)
end

local function earlier(a, b)
  if a.time ~= b.time then return a.time < b.time end
  return a.serial < b.serial
end

function Scheduler:after(delay, target, message, payload)
  self.serial = self.serial + 1
  local event = { time = self.now + delay, serial = self.serial, target = target,
                  message = message, payload = payload }
  local heap = self.heap
  local position = #heap + 1
  while position > 1 do
    local parent = math.floor(position / 2)
    if not earlier(event, heap[parent]) then break end
    heap[position] = heap[parent]
    position = parent
  end
  heap[position] = event
end

function Scheduler:take()
  local heap = self.heap
  local top, last = heap[1], table.remove(heap)
  local size, position = #heap, 1
  if size == 0 then return top end
  while position * 2 <= size do
    local child = position * 2
    if child < size and earlier(heap[child + 1], heap[child]) then child = child + 1 end
    if not earlier(heap[child], last) then break end
    heap[position] = heap[child]
    position = child
  end
  heap[position] = last
  return top
end

function Scheduler:run_until(deadline)
  while #self.heap > 0 and self.heap[1].time <= deadline do
    local event = self:take()
    self.now = event.time
    event.target[event.message](event.target, event.payload)
  end
end

-- Stations ----------------------------------------------------------------------------------------

local Station = Object:extend()

function Station:initialize(scheduler, name)
  self.scheduler, self.name, self.handled = scheduler, name, 0
end

function Station:feeds(station)
  self.output = station
  return station
end

function Station:load() return 0 end

function Station:pass_on(part)
  self.handled = self.handled + 1
  self.output:receive(part)
end

function Station:summary() return ("%-10s handled %d"):format(self.name, self.handled) end

local Supplier = Station:extend()

function Supplier:initialize(scheduler, name, kind)
  Supplier.super.initialize(self, scheduler, name)
  self.kind = kind
  scheduler:after(0, self, "deliver")
end

function Supplier:deliver()
  local scheduler = self.scheduler
  self:pass_on { kind = self.kind, born = scheduler.now, quality = 100, steps = 0 }
  scheduler:after(scheduler.dice:between(8, 14), self, "deliver")
end

local Machine = Station:extend()

function Machine:initialize(scheduler, name, pace)
  Machine.super.initialize(self, scheduler, name)
  self.pace, self.waiting, self.busy = pace, Queue:new(), false
end

function Machine:load() return self.waiting:size() + (self.busy and 1 or 0) end
function Machine:duration() return self.scheduler.dice:between(self.pace - 2, self.pace + 2) end
function Machine:work_on(part) part.steps = part.steps + 1 end

function Machine:receive(part)
  self.waiting:push(part)
  self:start()
end

function Machine:start()
  if self.busy or self.waiting:is_empty() then return end
  self.busy = true
  local part = self.waiting:pop()
  self.scheduler:after(self:duration(part), self, "finish", part)
end

function Machine:finish(part)
  self.busy = false
  self:work_on(part)
  self:pass_on(part)
  self:start()
end

local Lathe = Machine:extend()

function Lathe:work_on(part)
  Machine.work_on(self, part)
  part.quality = part.quality - self.scheduler.dice:between(0, 12)
end

local WornLathe = Lathe:extend()

function WornLathe:duration(part)
  self.wear = (self.wear or 0) + 1
  if self.wear < 40 then return Machine.duration(self, part) end
  self.wear = 0
  return self.pace * 5
end

local Painter = Machine:extend()

function Painter:work_on(part)
  Machine.work_on(self, part)
  part.color = part.kind == "frame" and "red" or "black"
end

local Inspector = Machine:extend()

function Inspector:pass_on(part)
  if part.quality >= 90 then return Station.pass_on(self, part) end
  part.quality, part.reworked = 100, true
  self.rework:receive(part)
end

local Dispatcher = Station:extend()

function Dispatcher:initialize(scheduler, name, machines)
  Dispatcher.super.initialize(self, scheduler, name)
  self.machines = machines
end

function Dispatcher:receive(part)
  local best
  for _, machine in ipairs(self.machines) do
    if not best or machine:load() < best:load() then best = machine end
  end
  self.output = best
  self:pass_on(part)
end

local Assembler = Station:extend()

function Assembler:initialize(scheduler, name)
  Assembler.super.initialize(self, scheduler, name)
  self.bins = { frame = Queue:new(), wheel = Queue:new() }
end

function Assembler:receive(part)
  local bins = self.bins
  bins[part.kind]:push(part)
  if bins.frame:is_empty() or bins.wheel:size() < 2 then return end
  local frame = bins.frame:pop()
  self:pass_on { kind = "bicycle", born = frame.born, parts = { frame, bins.wheel:pop(), bins.wheel:pop() } }
end

local Warehouse = Station:extend()

function Warehouse:receive(product)
  self.handled = self.handled + 1
  self.delay = (self.delay or 0) + self.scheduler.now - product.born
  for _, part in ipairs(product.parts) do self.steps = (self.steps or 0) + part.steps end
end

function Warehouse:summary()
  return ("%s, delay %d, steps %d"):format(Station.summary(self), self.delay, self.steps)
end

local scheduler = Scheduler:new()
local lathes = {}
for i = 1, 6 do
  lathes[i] = (i % 3 == 0 and WornLathe or Lathe):new(scheduler, "lathe " .. i, 12 + i)
end
local dispatcher = Dispatcher:new(scheduler, "dispatcher", lathes)
local inspector = Inspector:new(scheduler, "inspector", 2)
local painter = Painter:new(scheduler, "painter", 3)
local warehouse = Warehouse:new(scheduler, "warehouse")
for _, kind in ipairs { "frame", "wheel", "wheel" } do
  Supplier:new(scheduler, kind .. "s", kind):feeds(dispatcher)
end
for _, lathe in ipairs(lathes) do lathe:feeds(inspector) end
inspector.rework = dispatcher
inspector:feeds(painter):feeds(Assembler:new(scheduler, "assembler")):feeds(warehouse)

scheduler:run_until((tonumber(arg[1]) or 170) * 2000)
for _, station in ipairs { dispatcher, lathes[1], lathes[6], inspector, painter, warehouse } do
  print(station:summary())
end
