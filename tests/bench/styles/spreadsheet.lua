-- A spreadsheet in the style of Java ported to Lua: deep hierarchies, accessors for everything,
-- home-made containers, and observers. Changes spread from inputs to the cells that use them.
local ArrayList = {}

function ArrayList.new()
  return setmetatable({ storage = {}, count = 0 }, { __index = ArrayList })
end

function ArrayList:size() return self.count end
function ArrayList:get(index) return self.storage[index + 1] end

function ArrayList:add(element)
  self.count = self.count + 1
  self.storage[self.count] = element
end

function ArrayList:forEach(action)
  for index = 0, self:size() - 1 do action(self:get(index)) end
end

local function extends(parent) return setmetatable({}, { __index = parent }) end
local function instance(class, fields) return setmetatable(fields, { __index = class }) end

local Observable = {}

function Observable:addObserver(observer)
  if self.observers == nil then self.observers = ArrayList.new() end
  self.observers:add(observer)
end

function Observable:notifyObservers()
  if self.observers == nil then return end
  self.observers:forEach(function(observer) observer:invalidate(self) end)
end

local Cell = extends(Observable)

function Cell:getValue() return self.value end

local InputCell = extends(Cell)

function InputCell.new(value) return instance(InputCell, { value = value }) end

function InputCell:setValue(value)
  if value == self:getValue() then return end
  self.value = value
  self:notifyObservers()
end

local FormulaCell = extends(Cell)

function FormulaCell.new(formula)
  local cell = instance(FormulaCell, { formula = formula, stale = true })
  formula:visitCells(function(source) source:addObserver(cell) end)
  return cell
end

function FormulaCell:isStale() return self.stale end
function FormulaCell:getFormula() return self.formula end

function FormulaCell:invalidate()
  if self:isStale() then return end
  self.stale = true
  self:notifyObservers()
end

function FormulaCell:getValue()
  if self:isStale() then self.value, self.stale = self:getFormula():evaluate(), false end
  return Cell.getValue(self)
end

local Reference = {}

function Reference.new(cell) return instance(Reference, { cell = cell }) end
function Reference:evaluate() return self.cell:getValue() end
function Reference:visitCells(visitor) visitor(self.cell) end

local Aggregate = {}

function Aggregate:of(...)
  local operands = ArrayList.new()
  for _, operand in ipairs { ... } do operands:add(operand) end
  return instance(self, { operands = operands })
end

function Aggregate:getOperands() return self.operands end
function Aggregate:finish(result) return result end

function Aggregate:visitCells(visitor)
  self:getOperands():forEach(function(operand) operand:visitCells(visitor) end)
end

function Aggregate:evaluate()
  local result = self:initial()
  self:getOperands():forEach(function(operand) result = self:combine(result, operand:evaluate()) end)
  return self:finish(result)
end

local Sum = extends(Aggregate)
function Sum:initial() return 0 end
function Sum:combine(a, b) return (a + b) % 10007 end

local Average = extends(Sum)
function Average:finish(result) return math.floor(result / self:getOperands():size()) end

local Maximum = extends(Aggregate)
function Maximum:initial() return -1 end
function Maximum:combine(a, b) return a > b and a or b end

local COLUMNS, ROWS, KINDS = 40, 25, { Sum, Average, Sum, Maximum }
local rows = ArrayList.new()
for r = 0, ROWS - 1 do
  local row = ArrayList.new()
  for c = 0, COLUMNS - 1 do
    local function above(offset) return Reference.new(rows:get(r - 1):get((c + offset) % COLUMNS)) end
    row:add(r == 0 and InputCell.new(c) or FormulaCell.new(KINDS[(r + c) % 4 + 1]:of(above(0), Sum:of(above(1), above(-1)))))
  end
  rows:add(row)
end

local checksum = 0
for step = 1, 10 * (tonumber(arg[1]) or 50) do
  rows:get(0):get(step * 7 % COLUMNS):setValue(step * 31 % 1000)
  rows:get(ROWS - 1):forEach(function(cell) checksum = checksum + cell:getValue() end)
end
print(checksum)
