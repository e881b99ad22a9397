-- The state of one program being written: its random numbers, the variables in scope, and the
-- expansion of templates.
--
-- A grammar maps a rule's name to choices { weight, template or function, when = test }. In a
-- template, `$rule` is a fresh expansion of that rule, and `@kind` is a variable of that kind that
-- may be assigned: the same one each time, while `@kind2` is picked anew. `@new` is an unused name.
--
-- Programs end because every loop has a constant bound, and because a function of some level calls
-- only functions of lower levels, whatever is later assigned to the variables that hold them.
local Writer = {}
Writer.__index = Writer

local TOP_LEVEL = 4

function Writer.new(seed, grammar)
  return setmetatable({
    state = seed,
    grammar = grammar,
    variables = {},
    name_count = 0,
    expression_depth = 0,
    block_depth = 0,
    -- About the function being written. `heat` is how many times its current statement may run.
    frame = { level = TOP_LEVEL, heat = 1 },
  }, Writer)
end

-- SplitMix64, so that a seed names the same program whichever Lua runs the generator.
function Writer:random(low, high)
  local z = self.state + 0x9E3779B97F4A7C15
  self.state = z
  z = (z ~ z >> 30) * 0xBF58476D1CE4E5B9
  z = (z ~ z >> 27) * 0x94D049BB133111EB
  return low + (z >> 33) % (high - low + 1)
end

function Writer:pick(items) return items[self:random(1, #items)] end

function Writer:fresh(prefix)
  self.name_count = self.name_count + 1
  return prefix .. self.name_count
end

function Writer:declare(name, kind, read_only)
  self.variables[#self.variables + 1] = { name = name, kind = kind, read_only = read_only }
  return name
end

-- Favours recent variables. Every program begins by declaring one of each kind that it asks for.
function Writer:variable(kind, to_assign)
  local variables, found = self.variables, nil
  for i = #variables, 1, -1 do
    local variable = variables[i]
    if variable.kind == kind and not (to_assign and variable.read_only) then
      found = variable.name
      if self:random(1, 5) <= 2 then break end
    end
  end
  return assert(found, kind)
end

function Writer:expand(template)
  local bound
  return (template:gsub("([$@])([%a_]+)(%d?)", function(sigil, name, digit)
    if sigil == "$" then return self:rule(name .. digit) end
    bound = bound or {}
    local key = name .. digit
    bound[key] = bound[key] or name == "new" and self:fresh("v") or self:variable(name, true)
    return bound[key]
  end))
end

function Writer:rule(name)
  local choices = assert(self.grammar[name], name)
  if choices.leaf and self.expression_depth >= self:random(1, 3) then return self:rule(choices.leaf) end
  local choice
  repeat choice = self:pick(choices) until not choice.when or choice.when(self)

  local step = choices.leaf and 1 or 0
  self.expression_depth = self.expression_depth + step
  local body = choice[2]
  local text = type(body) == "string" and self:expand(body) or body(self)
  self.expression_depth = self.expression_depth - step
  return text
end

-- Runs `write` in a scope of its own, with `changes` made to the frame meanwhile.
function Writer:scoped(changes, write)
  local frame, count, depth = self.frame, #self.variables, self.expression_depth
  self.frame = setmetatable(changes, { __index = frame })
  self.block_depth, self.expression_depth = self.block_depth + 1, 0
  local text = write()
  for i = #self.variables, count + 1, -1 do self.variables[i] = nil end
  self.frame, self.block_depth, self.expression_depth = frame, self.block_depth - 1, depth
  return text
end

function Writer:statements(low, high)
  local lines = {}
  for i = 1, self:random(low, high) do lines[i] = self:rule("statement") .. ";\n" end
  return table.concat(lines)
end

-- Repeats each choice by its weight, so that choosing is one random index.
function Writer.weigh(...)
  local grammar = {}
  for _, rules in ipairs { ... } do
    for name, choices in pairs(rules) do
      local weighed = { leaf = choices.leaf }
      for _, choice in ipairs(choices) do
        if type(choice) ~= "table" then choice = { 1, choice } end
        for _ = 1, choice[1] do weighed[#weighed + 1] = choice end
      end
      grammar[name] = weighed
    end
  end
  return grammar
end

return Writer
