-- A simulator of digital circuits: gates listen to wires, and changes wait in an agenda by time.
-- The circuit is an accumulator, made of a ripple-carry adder and flip-flops.
local function class(base)
  local new = setmetatable({}, {
    __index = base,
    __call = function(self, ...)
      local object = setmetatable({}, self)
      object:init(...)
      return object
    end,
  })
  new.__index = new
  return new
end

local Agenda = class()
function Agenda:init() self.now, self.slots, self.waiting, self.events = 0, {}, 0, 0 end

function Agenda:after(delay, wire, level)
  local time = self.now + delay
  self.slots[time] = self.slots[time] or {}
  table.insert(self.slots[time], { wire = wire, level = level })
  self.waiting = self.waiting + 1
end

function Agenda:settle()
  while self.waiting > 0 do
    self.now = self.now + 1
    for _, event in ipairs(self.slots[self.now] or {}) do
      self.waiting, self.events = self.waiting - 1, self.events + 1
      event.wire:set(event.level)
    end
    self.slots[self.now] = nil
  end
end

local agenda = Agenda()
local Wire = class()
function Wire:init() self.level, self.listeners = false, {} end

function Wire:set(level)
  if level == self.level then return end
  self.level = level
  for _, listener in ipairs(self.listeners) do listener:changed(self) end
end

local Gate = class()
Gate.delay = 1
function Gate:init(...)
  self.inputs, self.output = { ... }, Wire()
  for _, wire in ipairs(self.inputs) do table.insert(wire.listeners, self) end
end
function Gate:changed() agenda:after(self.delay, self.output, self:evaluate(self.inputs[1].level, self.inputs[2].level)) end

local And, Or, Xor, FlipFlop = class(Gate), class(Gate), class(Gate), class(Gate)
Xor.delay, FlipFlop.delay = 3, 2
function And:evaluate(a, b) return a and b end
function Or:evaluate(a, b) return a or b end
function Xor:evaluate(a, b) return a ~= b end
function FlipFlop:changed(wire)
  if wire == self.inputs[1] and wire.level then agenda:after(self.delay, self.output, self.data.level) end
end

local BITS = 24
local clock, carry, inputs, register = Wire(), Wire(), {}, {}
for bit = 1, BITS do
  inputs[bit], register[bit] = Wire(), FlipFlop(clock)
  local half = Xor(inputs[bit], register[bit].output).output
  register[bit].data = Xor(half, carry).output
  carry = Or(And(inputs[bit], register[bit].output).output, And(half, carry).output).output
end

local state, expected = 3, 0
for _ = 1, 10 * (tonumber(arg[1]) or 350) do
  state = state * 16807 % 2147483647
  local number = state % 16777216
  expected = (expected + number) % 16777216
  for _, wire in ipairs(inputs) do
    wire:set(number % 2 == 1)
    number = math.floor(number / 2)
  end
  for _, level in ipairs { false, true } do
    clock:set(level)
    agenda:settle()
  end
end
local total = 0
for bit = BITS, 1, -1 do total = 2 * total + (register[bit].output.level and 1 or 0) end
print(total, total == expected, agenda.events, agenda.now)
