-- Type inference for a small functional language, with polymorphic `let`. Written in a
-- functional style: tagged records, linked scopes, and type errors thrown as tables.
local function map(list, transform)
  local result = {}
  for i, item in ipairs(list) do result[i] = transform(item) end
  return result
end

local function cases(handlers)
  return function(node, ...) return handlers[node.tag](node, ...) end
end

local function Variable(level) return { tag = "variable", level = level } end
local function Type(name, ...) return { tag = "type", name = name, arguments = { ... } } end
local function List(item) return Type("list", item) end
local function Pair(a, b) return Type("pair", a, b) end
local Int, Bool, GENERIC = Type "int", Type "bool", math.huge

local function Arrow(from, ...)
  if select("#", ...) == 0 then return from end
  return Type("->", from, Arrow(...))
end

local function resolve(t)
  if not t.link then return t end
  t.link = resolve(t.link)
  return t.link
end

local function show(root)
  local names, count = {}, 0
  local function go(t)
    t = resolve(t)
    if t.tag == "variable" then
      if not names[t] then names[t], count = "'" .. string.char(97 + count % 26), count + 1 end
      return names[t]
    end
    local parts = map(t.arguments, go)
    if t.name == "->" then return "(" .. parts[1] .. " -> " .. parts[2] .. ")" end
    return #parts == 0 and t.name or t.name .. "<" .. table.concat(parts, ", ") .. ">"
  end
  return go(root)
end

local function each_variable(t, visit)
  t = resolve(t)
  if t.tag == "variable" then return visit(t) end
  for _, argument in ipairs(t.arguments) do each_variable(argument, visit) end
end

local function unify(a, b)
  a, b = resolve(a), resolve(b)
  if a == b then return end
  if a.tag == "variable" then
    each_variable(b, function(inner)
      if inner == a then error { kind = "infinite", culprit = b } end
      inner.level = math.min(inner.level, a.level)
    end)
    a.link = b
  elseif b.tag == "variable" then
    return unify(b, a)
  elseif a.name ~= b.name then
    error { kind = "mismatch", culprit = Pair(a, b) }
  else
    for i, argument in ipairs(a.arguments) do unify(argument, b.arguments[i]) end
  end
end

local function generalize(t, level)
  each_variable(t, function(variable)
    if variable.level > level then variable.level = GENERIC end
  end)
  return t
end

local function instantiate(scheme, level)
  local fresh = {}
  local function copy(t)
    t = resolve(t)
    if t.tag == "type" then
      return #t.arguments == 0 and t or { tag = "type", name = t.name, arguments = map(t.arguments, copy) }
    end
    if t.level ~= GENERIC then return t end
    fresh[t] = fresh[t] or Variable(level)
    return fresh[t]
  end
  return copy(scheme)
end

local function extend(scope, name, t) return setmetatable({ [name] = t }, { __index = scope }) end

local infer
infer = cases {
  literal = function(node) return type(node.value) == "boolean" and Bool or Int end,
  name = function(node, scope, level) return instantiate(scope[node.name], level) end,
  lambda = function(node, scope, level)
    local parameter = Variable(level)
    return Arrow(parameter, infer(node.body, extend(scope, node.name, parameter), level))
  end,
  call = function(node, scope, level)
    local callee = infer(node.callee, scope, level)
    for _, argument in ipairs(node.arguments) do
      local result = Variable(level)
      unify(callee, Arrow(infer(argument, scope, level), result))
      callee = result
    end
    return callee
  end,
  let = function(node, scope, level)
    local scheme = generalize(infer(node.value, scope, level + 1), level)
    return infer(node.body, extend(scope, node.name, scheme), level)
  end,
}

local a, b, c = Variable(GENERIC), Variable(GENERIC), Variable(GENERIC)
local PRELUDE = {
  add = Arrow(Int, Int, Int), equal = Arrow(a, a, Bool), choose = Arrow(Bool, a, a, a),
  pair = Arrow(a, b, Pair(a, b)), first = Arrow(Pair(a, b), a), single = Arrow(a, List(a)),
  map = Arrow(Arrow(a, b), List(a), List(b)), constant = Arrow(a, b, a),
  compose = Arrow(Arrow(b, c), Arrow(a, b), a, c), fold = Arrow(Arrow(b, a, b), b, List(a), b),
}
local BUILTINS = { "add", "equal", "choose", "pair", "first", "single", "map", "constant", "compose", "fold" }

local seed = 5150
local function random(n)
  seed = seed * 40692 % 2147483399
  return seed % n + 1
end

local function Name(name) return { tag = "name", name = name } end
local function Call(name, ...) return { tag = "call", callee = Name(name), arguments = { ... } } end

-- A random expression in which the names x1 to x<bound> are in scope.
local function expression(depth, bound)
  local roll, name = random(12), "x" .. bound + 1
  if depth == 0 then
    if roll <= 7 and bound > 0 then return Name("x" .. random(bound)) end
    if roll <= 10 then return Name(BUILTINS[random(#BUILTINS)]) end
    return { tag = "literal", value = roll == 11 or random(100) }
  elseif roll <= 3 then
    return { tag = "lambda", name = name, body = expression(depth - 1, bound + 1) }
  end
  local inner = expression(depth - 1, bound)
  if roll <= 7 then
    return { tag = "let", name = name, value = inner, body = expression(depth - 1, bound + 1) }
  elseif roll <= 10 then
    return Call(roll == 8 and "constant" or "pair", inner, expression(depth - 1, bound))
  elseif roll == 11 and bound > 0 then
    return Call("x" .. random(bound), inner)
  end
  return Call(BUILTINS[random(#BUILTINS)], inner)
end

local outcomes, seen, distinct, characters = { typed = 0, mismatch = 0, infinite = 0 }, {}, 0, 0
for _ = 1, 100 * (tonumber(arg[1]) or 115) do
  local ok, result = pcall(infer, expression(2 + random(4), 0), PRELUDE, 0)
  local outcome, text = ok and "typed" or result.kind, show(ok and result or result.culprit)
  outcomes[outcome], characters = outcomes[outcome] + 1, characters + #text
  if not seen[text] then seen[text], distinct = true, distinct + 1 end
end
print("outcomes", outcomes.typed, outcomes.mismatch, outcomes.infinite)
print("types", distinct, characters)
