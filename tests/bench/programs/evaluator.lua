-- Runs one program of a tiny Lisp in three ways: by walking its tree, as nested closures, and on
-- a stack machine. Dispatch through tables of functions, closures and a long if-chain.
local function read(text)
  local open = { {} }
  for token in text:gsub("[()]", " %0 "):gmatch("%S+") do
    if token == "(" then
      open[#open + 1] = {}
    else
      local form = token == ")" and table.remove(open) or tonumber(token) or token
      table.insert(open[#open], form)
    end
  end
  return open[1]
end

local primitives = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["%"] = function(a, b) return a % b end,
  ["<"] = function(a, b) return a < b end,
  ["="] = function(a, b) return a == b end,
  cons = function(a, b) return { head = a, tail = b } end,
  head = function(cell) return cell.head end,
  tail = function(cell) return cell.tail end,
}

local function index_of(names, name)
  for i = 1, #names do
    if names[i] == name then return i end
  end
end

-- Walking the tree, with environments chained through __index ---------------------------------------

local walk
local special = {}

special["if"] = function(form, scope)
  if walk(form[2], scope) then return walk(form[3], scope) end
  return walk(form[4], scope)
end

function special.define(form, scope)
  scope[form[2]] = { parameters = form[3], body = form[4], inherit = { __index = scope } }
end

function walk(form, scope)
  local kind = type(form)
  if kind == "number" then return form end
  if kind == "string" then return scope[form] end
  local head = form[1]
  if special[head] then return special[head](form, scope) end
  if primitives[head] then
    return primitives[head](walk(form[2], scope), form[3] and walk(form[3], scope))
  end
  local callee, inner = scope[head], {}
  for i, name in ipairs(callee.parameters) do inner[name] = walk(form[i + 1], scope) end
  return walk(callee.body, setmetatable(inner, callee.inherit))
end

local function run_by_walking(program, input)
  local globals = {}
  for _, form in ipairs(program) do walk(form, globals) end
  return walk({ "main", input }, globals)
end

-- Compiling to closures -----------------------------------------------------------------------------

local function to_closure(form, parameters, functions)
  if type(form) == "number" then
    return function() return form end
  elseif type(form) == "string" then
    local slot = index_of(parameters, form)
    return function(frame) return frame[slot] end
  end

  local head, operands = form[1], {}
  for i = 2, #form do operands[i - 1] = to_closure(form[i], parameters, functions) end
  local first, second, third = operands[1], operands[2], operands[3]
  local primitive = primitives[head]
  if head == "if" then
    return function(frame)
      if first(frame) then return second(frame) else return third(frame) end
    end
  elseif primitive and second then
    return function(frame) return primitive(first(frame), second(frame)) end
  elseif primitive then
    return function(frame) return primitive(first(frame)) end
  end
  return function(frame)
    local arguments = {}
    for i = 1, #operands do arguments[i] = operands[i](frame) end
    return functions[head](arguments)
  end
end

local function run_as_closures(program, input)
  local functions = {}
  for _, form in ipairs(program) do functions[form[2]] = to_closure(form[4], form[3], functions) end
  return functions.main { input }
end

-- A stack machine -----------------------------------------------------------------------------------

local PUSH, LOAD, ADD, SUBTRACT, LESS, UNARY, BINARY, JUMP, JUMP_UNLESS, CALL, RETURN = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
local INLINE = { ["+"] = ADD, ["-"] = SUBTRACT, ["<"] = LESS }

local function emit(code, opcode, operand)
  local instruction = { opcode = opcode, operand = operand }
  code[#code + 1] = instruction
  return instruction
end

local function assemble(form, parameters, code)
  if type(form) == "number" then
    emit(code, PUSH, form)
  elseif type(form) == "string" then
    emit(code, LOAD, index_of(parameters, form))
  elseif form[1] == "if" then
    assemble(form[2], parameters, code)
    local to_else = emit(code, JUMP_UNLESS)
    assemble(form[3], parameters, code)
    local to_end = emit(code, JUMP)
    to_else.operand = #code + 1
    assemble(form[4], parameters, code)
    to_end.operand = #code + 1
  else
    local head = form[1]
    for i = 2, #form do assemble(form[i], parameters, code) end
    if INLINE[head] then
      emit(code, INLINE[head])
    elseif primitives[head] then
      emit(code, #form == 2 and UNARY or BINARY, primitives[head])
    else
      emit(code, CALL, head)
    end
  end
end

local function run_on_machine(program, input)
  local code, entries = {}, {}
  for _, form in ipairs(program) do
    entries[form[2]] = { start = #code + 1, arity = #form[3] }
    assemble(form[4], form[3], code)
    emit(code, RETURN)
  end

  local stack, top, base, pc, caller = { input }, 1, 0, entries.main.start, nil
  while true do
    local instruction = code[pc]
    local opcode, operand = instruction.opcode, instruction.operand
    pc = pc + 1
    if opcode == LOAD then
      top = top + 1
      stack[top] = stack[base + operand]
    elseif opcode == PUSH then
      top = top + 1
      stack[top] = operand
    elseif opcode == ADD then
      top = top - 1
      stack[top] = stack[top] + stack[top + 1]
    elseif opcode == SUBTRACT then
      top = top - 1
      stack[top] = stack[top] - stack[top + 1]
    elseif opcode == LESS then
      top = top - 1
      stack[top] = stack[top] < stack[top + 1]
    elseif opcode == UNARY then
      stack[top] = operand(stack[top])
    elseif opcode == BINARY then
      top = top - 1
      stack[top] = operand(stack[top], stack[top + 1])
    elseif opcode == JUMP then
      pc = operand
    elseif opcode == JUMP_UNLESS then
      if not stack[top] then pc = operand end
      top = top - 1
    elseif opcode == CALL then
      local entry = entries[operand]
      caller = { pc = pc, base = base, caller = caller }
      base, pc = top - entry.arity, entry.start
    elseif caller then
      stack[base + 1] = stack[top]
      top, base, pc, caller = base + 1, caller.base, caller.pc, caller.caller
    else
      return stack[top]
    end
  end
end

local program = read [[
  (define choose (n k)
    (if (= k 0) 1 (if (= k n) 1 (+ (choose (- n 1) (- k 1)) (choose (- n 1) k)))))
  (define scramble (n seed)
    (if (= n 0) 0 (cons seed (scramble (- n 1) (% (* seed 75) 65537)))))
  (define insert (x items)
    (if (= items 0) (cons x 0)
      (if (< x (head items)) (cons x items) (cons (head items) (insert x (tail items))))))
  (define sort (items)
    (if (= items 0) 0 (insert (head items) (sort (tail items)))))
  (define digest (items total)
    (if (= items 0) total (digest (tail items) (% (+ (* total 31) (head items)) 1000003))))
  (define main (seed)
    (+ (choose 13 6) (digest (sort (scramble 100 seed)) 0)))
]]

local total = 0
for seed = 1, tonumber(arg[1]) or 45 do
  local result = run_by_walking(program, seed)
  assert(run_as_closures(program, seed) == result and run_on_machine(program, seed) == result)
  total = total + result
end
print(total)
