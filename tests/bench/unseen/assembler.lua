-- An assembler with labels, and an emulator for its small register machine, whose memory has
-- devices mapped into it.
local SOURCE = [[
        set r1, 2          ; candidate
next:   load r2, r1        ; is it crossed out?
        jnz r2, skip
        call show
        move r3, r1
cross:  add r3, r1
        less r4, r3, LIMIT
        jz r4, skip
        store r3, r1
        jump cross
skip:   add r1, 1
        less r4, r1, LIMIT
        jnz r4, next
        halt
show:   move r5, r1        ; prints the digits, last first
digit:  move r6, r5
        modulo r6, 10
        add r6, 48
        store 9000, r6
        divide r5, 10
        jnz r5, digit
        store 9000, 32
        return
]]

local function assemble(source, symbols)
  local program = {}
  for line in source:gmatch("[^\n]+") do
    local label, rest = line:gsub(";.*", ""):match("^(%a*):?%s+(.-)%s*$")
    if label ~= "" then symbols[label] = #program + 1 end
    local instruction = { name = rest:match("%a+") }
    for word in rest:sub(#instruction.name + 1):gmatch("%w+") do instruction[#instruction + 1] = word end
    program[#program + 1] = instruction
  end
  for _, instruction in ipairs(program) do
    for i, word in ipairs(instruction) do
      local register = word:match("^r(%d)$")
      instruction[i] = register and { register = tonumber(register) } or { constant = tonumber(word) or assert(symbols[word], word) }
    end
  end
  return program
end

local Machine = {}
Machine.__index = Machine

function Machine.new(devices)
  return setmetatable({ registers = { 0, 0, 0, 0, 0, 0 }, memory = {}, returns = {}, devices = devices, pc = 1, cycles = 0 }, Machine)
end
function Machine:read(operand) return operand.constant or self.registers[operand.register] end
function Machine:write(operand, value) self.registers[operand.register] = value % 65536 end

local operations = {}
function operations.set(m, a, b) m:write(a, m:read(b)) end
operations.move = operations.set
function operations.add(m, a, b) m:write(a, m:read(a) + m:read(b)) end
function operations.divide(m, a, b) m:write(a, math.floor(m:read(a) / m:read(b))) end
function operations.modulo(m, a, b) m:write(a, m:read(a) % m:read(b)) end
function operations.less(m, a, b, c) m:write(a, m:read(b) < m:read(c) and 1 or 0) end
function operations.load(m, a, b) m:write(a, m.memory[m:read(b)] or 0) end
function operations.jump(m, a) m.pc = m:read(a) end
function operations.jz(m, a, b) if m:read(a) == 0 then m.pc = m:read(b) end end
function operations.jnz(m, a, b) if m:read(a) ~= 0 then m.pc = m:read(b) end end
function operations.halt(m) m.halted = true end
operations["return"] = function(m) m.pc = table.remove(m.returns) end

function operations.call(m, a)
  table.insert(m.returns, m.pc)
  m.pc = m:read(a)
end

function operations.store(m, a, b)
  local address = m:read(a)
  local device = m.devices[address]
  if device then device(m:read(b)) else m.memory[address] = m:read(b) end
end

function Machine:run(program)
  while not self.halted do
    local instruction = program[self.pc]
    self.pc, self.cycles = self.pc + 1, self.cycles + 1
    operations[instruction.name](self, instruction[1], instruction[2], instruction[3])
  end
end

local cycles, screen = 0, nil
for round = 1, tonumber(arg[1]) or 75 do
  screen = {}
  local machine = Machine.new { [9000] = function(code) screen[#screen + 1] = string.char(code) end }
  machine:run(assemble(SOURCE, { LIMIT = 50 * round }))
  cycles = cycles + machine.cycles
end
print(cycles, table.concat(screen):sub(-40))
