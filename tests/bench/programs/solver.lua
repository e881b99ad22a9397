-- A satisfiability solver that learns clauses, run on pigeonhole, colouring and random problems:
-- branchy code over arrays of small records.
local Solver = {}
Solver.__index = Solver

local abs = math.abs

-- A literal is a variable's number, negated for "false".
function Solver.new(variable_count)
  local self = setmetatable({}, Solver)
  self.variables = {}
  self.watchers = {}
  self.trail = {}
  self.level_starts = {}
  self.propagated = 0
  self.bump = 1.0
  self.conflicts = 0
  self.clauses = {}
  for v = 1, variable_count do
    self.variables[v] = { number = v, activity = 0.0, level = 0, phase = false }
    self.watchers[v], self.watchers[-v] = {}, {}
  end
  return self
end

function Solver:value(literal)
  local value = self.variables[abs(literal)].value
  if value == nil then return nil end
  return value == (literal > 0)
end

function Solver:assign(literal, reason)
  local variable = self.variables[abs(literal)]
  variable.value = literal > 0
  variable.level = #self.level_starts
  variable.reason = reason
  self.trail[#self.trail + 1] = literal
end

function Solver:watch(clause)
  table.insert(self.watchers[clause[1]], clause)
  table.insert(self.watchers[clause[2]], clause)
end

function Solver:add_clause(...)
  local clause = { ... }
  table.insert(self.clauses, clause)
  self:watch(clause)
end

-- Finds another literal for `clause` to watch in place of its second.
function Solver:move_watch(clause)
  for k = 3, #clause do
    if self:value(clause[k]) ~= false then
      clause[2], clause[k] = clause[k], clause[2]
      table.insert(self.watchers[clause[2]], clause)
      return true
    end
  end
  return false
end

-- Returns a clause whose literals are all false, if the assignments so far force one.
function Solver:propagate()
  while self.propagated < #self.trail do
    self.propagated = self.propagated + 1
    local falsified = -self.trail[self.propagated]
    local kept, conflict = {}, nil
    for _, clause in ipairs(self.watchers[falsified]) do
      if clause[1] == falsified then clause[1], clause[2] = clause[2], falsified end
      local first = self:value(clause[1])
      if conflict or first == true or not self:move_watch(clause) then
        kept[#kept + 1] = clause
        if not conflict then
          if first == false then
            conflict = clause
          elseif first == nil then
            self:assign(clause[1], clause)
          end
        end
      end
    end
    self.watchers[falsified] = kept
    if conflict then return conflict end
  end
end

-- Resolves the conflict back to its first unique implication point.
function Solver:analyse(conflict)
  local learnt, seen, open = { 0 }, {}, 0
  local level, position = #self.level_starts, #self.trail + 1
  local clause, pivot = conflict, nil
  repeat
    for _, literal in ipairs(clause) do
      local variable = self.variables[abs(literal)]
      if literal ~= pivot and not seen[variable] and variable.level > 0 then
        seen[variable] = true
        variable.activity = variable.activity + self.bump
        if variable.level == level then open = open + 1 else learnt[#learnt + 1] = literal end
      end
    end
    repeat
      position = position - 1
      pivot = self.trail[position]
    until seen[self.variables[abs(pivot)]]
    clause = self.variables[abs(pivot)].reason
    open = open - 1
  until open == 0
  learnt[1] = -pivot

  local back_to = 0
  for i = 2, #learnt do
    local at = self.variables[abs(learnt[i])].level
    if at > back_to then
      back_to = at
      learnt[2], learnt[i] = learnt[i], learnt[2]
    end
  end
  return learnt, back_to
end

function Solver:backtrack(level)
  while #self.level_starts > level do
    local start = table.remove(self.level_starts)
    while #self.trail > start do
      local variable = self.variables[abs(table.remove(self.trail))]
      variable.phase = variable.value
      variable.value, variable.reason = nil, nil
    end
  end
  self.propagated = math.min(self.propagated, #self.trail)
end

function Solver:choose()
  local best
  for _, variable in ipairs(self.variables) do
    if variable.value == nil and (not best or variable.activity > best.activity) then best = variable end
  end
  return best and (best.phase and best.number or -best.number)
end

function Solver:solve()
  local restart_at = 50
  while true do
    local conflict = self:propagate()
    if conflict then
      self.conflicts = self.conflicts + 1
      if #self.level_starts == 0 then return false end
      local learnt, level = self:analyse(conflict)
      self:backtrack(level)
      if #learnt > 1 then self:watch(learnt) end
      self:assign(learnt[1], learnt)
      self.bump = self.bump * 1.04
    elseif self.conflicts >= restart_at then
      restart_at = restart_at * 2
      self:backtrack(0)
    else
      local literal = self:choose()
      if not literal then return true end
      table.insert(self.level_starts, #self.trail)
      self:assign(literal)
    end
  end
end

function Solver:verify()
  for _, clause in ipairs(self.clauses) do
    local satisfied = false
    for _, literal in ipairs(clause) do satisfied = satisfied or self:value(literal) end
    assert(satisfied, "the model leaves a clause false")
  end
end

-- Problems ----------------------------------------------------------------------------------------

local unpack = table.unpack or unpack
local seed = 31337

local function pick(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

-- Each of `items` takes one of `choices`, and items that clash take different ones.
local function assignment(items, choices, clash)
  local solver = Solver.new(items * choices)
  local function takes(item, choice) return (item - 1) * choices + choice end
  for item = 1, items do
    local some = {}
    for choice = 1, choices do some[choice] = takes(item, choice) end
    solver:add_clause(unpack(some))
    for other = 1, item - 1 do
      if clash() then
        for choice = 1, choices do solver:add_clause(-takes(item, choice), -takes(other, choice)) end
      end
    end
  end
  return solver
end

local function pigeonhole() return assignment(6, 5, function() return true end) end
local function colouring() return assignment(50, 4, function() return pick(100) <= 16 end) end

local function random_problem()
  local size = 80
  local solver = Solver.new(size)
  local function signed(v) return pick(2) == 1 and v or -v end
  for _ = 1, 340 do
    local a, gap = pick(size), pick(39)
    solver:add_clause(signed(a), signed((a + gap - 1) % size + 1), signed((a + gap + pick(39) - 1) % size + 1))
  end
  return solver
end

local satisfiable, conflicts = 0, 0
for _ = 1, tonumber(arg[1]) or 12 do
  for _, make in ipairs { pigeonhole, colouring, random_problem } do
    local solver = make()
    if solver:solve() then
      solver:verify()
      satisfiable = satisfiable + 1
    end
    conflicts = conflicts + solver.conflicts
  end
end
print(satisfiable, conflicts)
