-- An eight-bit fantasy console: a two-pass assembler, a processor whose instructions are composed
-- from operations and addressing modes, and devices on a bus.
local Bus = {}
Bus.__index = Bus

function Bus.new()
  local ram = {}
  for address = 0, 0x0FFF do ram[address] = 0 end
  return setmetatable({ ram = ram, devices = {} }, Bus)
end

function Bus:read(address)
  if address < 0x1000 then return self.ram[address] end
  return self.devices[address]:read()
end

function Bus:write(address, value)
  if address < 0x1000 then self.ram[address] = value else self.devices[address]:write(value) end
end

local CPU = {}
CPU.__index = CPU

function CPU:fetch()
  self.pc = self.pc + 1
  return self.bus:read(self.pc - 1)
end

function CPU:flags(value)
  value = value % 256
  self.zero, self.negative = value == 0, value >= 128
  return value
end

local modes = {
  { name = "none", size = 0, address = function() end },
  { name = "immediate", size = 1, address = function(cpu) cpu.pc = cpu.pc + 1 return cpu.pc - 1 end },
  { name = "absolute", size = 2, address = function(cpu) return cpu:fetch() + 256 * cpu:fetch() end },
  { name = "indexed", size = 2, address = function(cpu) return cpu:fetch() + 256 * cpu:fetch() + cpu.x end },
}

local function branch(flag, wanted)
  return function(cpu, target)
    if cpu[flag] == wanted then cpu.pc, cpu.cycles = target, cpu.cycles + 1 end
  end
end

local function compare(register)
  return function(cpu, address)
    local difference = cpu[register] - cpu.bus:read(address)
    cpu.carry = difference >= 0
    cpu:flags(difference)
  end
end

local operations = {
  lda = function(cpu, address) cpu.a = cpu:flags(cpu.bus:read(address)) end,
  ldx = function(cpu, address) cpu.x = cpu:flags(cpu.bus:read(address)) end,
  sta = function(cpu, address) cpu.bus:write(address, cpu.a) end,
  inc = function(cpu, address) cpu.bus:write(address, cpu:flags(cpu.bus:read(address) + 1)) end,
  add = function(cpu, address)
    local sum = cpu.a + cpu.bus:read(address)
    cpu.a, cpu.carry = cpu:flags(sum), sum > 255
  end,
  lsr = function(cpu) cpu.a, cpu.carry = cpu:flags(math.floor(cpu.a / 2)), cpu.a % 2 == 1 end,
  inx = function(cpu) cpu.x = cpu:flags(cpu.x + 1) end,
  pha = function(cpu) table.insert(cpu.stack, cpu.a) end,
  pla = function(cpu) cpu.a = cpu:flags(table.remove(cpu.stack)) end,
  jsr = function(cpu, target) table.insert(cpu.stack, cpu.pc) cpu.pc = target end,
  rts = function(cpu) cpu.pc = table.remove(cpu.stack) end,
  hlt = function(cpu) cpu.halted = true end,
  cmp = compare "a", cpx = compare "x",
  bne = branch("zero", false), bcs = branch("carry", true), bcc = branch("carry", false),
}

local names, encodings, instructions = {}, {}, {}
for name in pairs(operations) do names[#names + 1] = name end
table.sort(names)
for _, name in ipairs(names) do
  for _, mode in ipairs(modes) do
    instructions[#instructions + 1] = { run = operations[name], mode = mode, cycles = 2 + mode.size }
    encodings[name .. " " .. mode.name] = #instructions
  end
end

local function assemble(source, bus, origin)
  local labels, pending, at = {}, {}, origin
  for statement in source:gmatch("[^\n;]+") do
    local label, rest = statement:match("^%s*(%a+):(.*)")
    if label then labels[label] = at end
    local name, operand = (rest or statement):match("(%a+)%s*(%S*)")
    if name then
      local mode = operand == "" and "none" or operand:sub(1, 1) == "#" and "immediate"
        or operand:find(",x$") and "indexed" or "absolute"
      local opcode = assert(encodings[name .. " " .. mode], name)
      local size = instructions[opcode].mode.size
      bus:write(at, opcode)
      if size > 0 then pending[#pending + 1] = { at = at + 1, size = size, word = operand:match("%w+") } end
      at = at + 1 + size
    end
  end
  for _, use in ipairs(pending) do
    local value = labels[use.word] or tonumber(use.word, 16)
    bus:write(use.at, value % 256)
    if use.size == 2 then bus:write(use.at + 1, math.floor(value / 256)) end
  end
end

local GAME = [[
  ldx #0
deal: lda 1000; sta 100,x; inx; cpx #28; bne deal
sort: lda #0; sta 10; ldx #0
pair: lda 101,x; cmp 100,x; bcs next; jsr swap
next: inx; cpx #27; bne pair
  lda 10; bne sort
  ldx #0
show: lda 100,x; lsr; lsr; lsr; lsr; add #41; sta 1001; bcc plain; inc 11
plain: inx; cpx #28; bne show
  hlt
swap: pha; lda 100,x; sta 101,x; pla; sta 100,x; lda #1; sta 10; rts
]]

local dice = { state = 77 }
function dice:read()
  self.state = self.state * 16807 % 2147483647
  return self.state % 256
end

local cycles, line = 0, nil
for _ = 1, tonumber(arg[1]) or 165 do
  local bus, screen = Bus.new(), { characters = {} }
  function screen:write(code) self.characters[#self.characters + 1] = string.char(code) end
  bus.devices[0x1000], bus.devices[0x1001] = dice, screen
  assemble(GAME, bus, 0x200)
  local cpu = setmetatable({ bus = bus, pc = 0x200, a = 0, x = 0, stack = {}, cycles = 0 }, CPU)
  while not cpu.halted do
    local instruction = instructions[cpu:fetch()]
    instruction.run(cpu, instruction.mode.address(cpu))
    cpu.cycles = cpu.cycles + instruction.cycles
  end
  cycles, line = cycles + cpu.cycles, table.concat(screen.characters)
end
print(cycles, line)
