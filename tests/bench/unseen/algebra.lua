-- Computer algebra: expressions are built with operators, differentiated, simplified by rules,
-- printed, and evaluated.
local Expression = {}
local function lift(value)
  return type(value) == "number" and setmetatable({ kind = "number", value = value }, Expression) or value
end
local function binary(kind)
  return function(left, right) return setmetatable({ kind = kind, left = lift(left), right = lift(right) }, Expression) end
end
local function apply(name, argument) return setmetatable({ kind = "call", name = name, argument = argument }, Expression) end
local function variable(name) return setmetatable({ kind = "variable", name = name }, Expression) end
Expression.__add, Expression.__sub, Expression.__mul, Expression.__div = binary "+", binary "-", binary "*", binary "/"

function Expression:__tostring()
  if self.kind == "number" then return ("%g"):format(self.value) end
  if self.kind == "variable" then return self.name end
  if self.kind == "call" then return self.name .. "(" .. tostring(self.argument) .. ")" end
  return "(" .. tostring(self.left) .. " " .. self.kind .. " " .. tostring(self.right) .. ")"
end

local rules = {}
local function derive(e, name) return rules[e.kind](e, name) end
function rules.number() return lift(0) end
function rules.variable(e, name) return lift(e.name == name and 1 or 0) end
function rules.call(e, name)
  return (e.name == "sin" and apply("cos", e.argument) or 0 - apply("sin", e.argument)) * derive(e.argument, name)
end
rules["+"] = function(e, name) return derive(e.left, name) + derive(e.right, name) end
rules["-"] = function(e, name) return derive(e.left, name) - derive(e.right, name) end
rules["*"] = function(e, name) return derive(e.left, name) * e.right + e.left * derive(e.right, name) end
rules["/"] = function(e, name) return (derive(e.left, name) * e.right - e.left * derive(e.right, name)) / (e.right * e.right) end

local function combine(kind, a, b)
  if kind == "+" then return a + b elseif kind == "-" then return a - b elseif kind == "*" then return a * b end
  return a / b
end

local function same(a, b)
  if a.kind ~= b.kind or a.value ~= b.value or a.name ~= b.name then return false end
  if a.argument then return same(a.argument, b.argument) end
  return not a.left or (same(a.left, b.left) and same(a.right, b.right))
end

local function simplify(e)
  if e.kind == "call" then return apply(e.name, simplify(e.argument)) end
  if not e.left then return e end
  local kind, left, right = e.kind, simplify(e.left), simplify(e.right)
  if left.value == 0 and (kind == "*" or kind == "/") or right.value == 0 and kind == "*" then return lift(0) end
  if left.value and right.value then return lift(combine(kind, left.value, right.value)) end
  if right.value == ((kind == "+" or kind == "-") and 0 or 1) then return left end
  if left.value == 0 and kind == "+" or left.value == 1 and kind == "*" then return right end
  if kind == "+" and same(left, right) then return 2 * left end
  if kind == "-" and same(left, right) then return lift(0) end
  return combine(kind, left, right)
end

local function evaluate(e, values)
  if e.kind == "number" then return e.value end
  if e.kind == "variable" then return values[e.name] end
  if e.kind == "call" then return math[e.name](evaluate(e.argument, values)) end
  return combine(e.kind, evaluate(e.left, values), evaluate(e.right, values))
end

local state = 17
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local function invent(depth)
  if depth == 0 then return ({ variable "x", variable "y", variable "x", lift(random(5)) })[random(4)] end
  local choice, first = random(6), invent(depth - 1)
  if choice == 5 then return apply(random(2) == 1 and "sin" or "cos", first) end
  if choice == 6 then return first / (2 + apply("sin", variable "y")) end
  return combine(({ "+", "-", "*", "*" })[choice], first, invent(depth - 1))
end

local letters, sum = 0, 0
for _ = 1, 2 * (tonumber(arg[1]) or 500) do
  local e = invent(4)
  for _, name in ipairs { "x", "y", "x" } do e = simplify(derive(e, name)) end
  letters = letters + #tostring(e)
  for i = 1, 3 do sum = sum + evaluate(e, { x = i / 4, y = 1 - i / 8 }) end
end
print(letters, ("%.3f"):format(sum))
