-- Gives the text of the swarm program for a seed. It uses only two or three features, and only some
-- of the forms of each, so the few that remain are dense and meet each other.
--
-- Every program has one hot body. Its tables, metatables and closures come in pairs of names, as
-- arguments, upvalues and globals, and a pair holds one object in some passes and two in others.
local Writer = require "writer"
local common = require "swarm.common"

local FEATURES = {}
for _, module in ipairs { "swarm.tables", "swarm.calls", "swarm.values" } do
  for _, feature in ipairs((require(module))) do
    for _ = 1, feature.weight or 1 do FEATURES[#FEATURES + 1] = feature end
  end
end

-- The two names of each pair, and the rule that makes a new value for them.
local PAIRS = {
  { kind = "record", "a", "b" },
  { kind = "list", "xs", "ys" },
  { kind = "metatable", "m", "n" },
  { kind = "callee", "f", "g" },
}
local SCALARS = { { kind = "integer", "i" }, { kind = "number", "r" }, { kind = "string", "s" }, { kind = "any", "v" } }

-- Each rule is the common choices and those of the features. Any that is marked `thinned` loses
-- about half of them.
local function grammar_of(writer, rule_sets)
  return setmetatable({}, {
    __index = function(grammar, name)
      local choices = {}
      for _, rules in ipairs(rule_sets) do
        local offered = rules[name] or {}
        local certain = offered.thinned and writer:random(1, #offered)
        choices.leaf = choices.leaf or offered.leaf
        for index, choice in ipairs(offered) do
          if not certain or index == certain or writer:random(1, 2) == 1 then choices[#choices + 1] = choice end
        end
      end
      grammar[name] = Writer.weigh { [name] = choices }[name]
      return grammar[name]
    end,
  })
end

local function choose_features(writer)
  local names, rule_sets, chosen = {}, { common }, {}
  for _ = 1, writer:random(2, 3) do
    local feature
    repeat feature = writer:pick(FEATURES) until not chosen[feature]
    chosen[feature] = true
    names[#names + 1] = feature.name
    rule_sets[#rule_sets + 1] = feature.rules or feature.make_rules(writer)
  end
  return table.concat(names, ", "), rule_sets
end

-- The variables that last as long as the program: an upvalue and a global of each kind.
local function lasting_variables(writer, add)
  local function declare(name, kind)
    -- Every function needs one variable of each kind, and half of the programs use the globals too.
    if name:find("^up_") or writer.uses_globals then writer:declare(name, kind) end
  end
  for _, scalar in ipairs(SCALARS) do
    add(("local up_%s = $%s_constant"):format(scalar[1], scalar.kind))
    declare("up_" .. scalar[1], scalar.kind)
  end
  add "global_i = $small"
  declare("global_i", "integer")
  for _, pair in ipairs { PAIRS[3], PAIRS[1], PAIRS[2], PAIRS[4] } do
    local upvalue, global = "up_" .. pair[1], "global_" .. pair[1]
    add(("local %s = $new_%s"):format(upvalue, pair.kind))
    declare(upvalue, pair.kind)
    add(("%s = %s"):format(global, writer:pick { upvalue, "$new_" .. pair.kind }))
    declare(global, pair.kind)
  end
end

-- The statements that give one pass its arguments, and their names. Only the kinds that the body
-- mentions get any, which keeps the programs small.
local function arguments_for(writer, body)
  local lines, names = {}, {}
  local function is_used(name) return body:find("%f[%w_.]" .. name .. "%f[^%w_]") end
  for _, scalar in ipairs(SCALARS) do
    if is_used(scalar[1]) then
      lines[#lines + 1] = ("local %s = $%s_argument"):format(scalar[1], scalar.kind)
      names[#names + 1] = scalar[1]
    end
  end
  for _, pair in ipairs(PAIRS) do
    local first, second, new = pair[1], pair[2], "$new_" .. pair.kind
    if is_used(first) or is_used(second) then
      -- Twins are made alike, so that only identity tells them apart.
      local twin = writer:expand(new)
      local lasting = writer:pick { "up_", "global_" } .. first
      local are_twins = writer:random(1, 3) > 1
      lines[#lines + 1] = ("local %s = %s"):format(first,
        are_twins and twin or writer:pick { twin, lasting, ("$sometimes and %s or %s"):format(writer:pick { lasting, new }, twin) })
      lines[#lines + 1] = ("local %s = $sometimes and %s or %s"):format(second, first, are_twins and twin or writer:pick { twin, new, lasting })
      if writer:random(1, 2) == 1 and is_used(lasting) then
        lines[#lines + 1] = ("%s = $sometimes and %s or %s"):format(lasting, first, twin)
      end
      table.move(pair, 1, 2, #names + 1, names)
    end
  end
  return writer:expand(table.concat(lines, "\n")), table.concat(names, ", ") .. (#names > 0 and ", " or "") .. "pass"
end

local OTHER_NAME = {}
for _, pair in ipairs(PAIRS) do OTHER_NAME[pair[1]], OTHER_NAME[pair[2]] = pair[2], pair[1] end

-- A statement again, perhaps through the other name of each pair. A compiler is tempted to reuse
-- what it learnt the first time.
local function echo(writer, statement)
  if writer:random(1, 2) == 1 then statement = statement:gsub("%f[%w_.'\"%%\\]%l+%f[^%w_]", OTHER_NAME) end
  return (statement:gsub("seen%d", function() return writer:rule("seen") end))
end

local function hot_body(writer, varargs)
  return writer:scoped({ varargs = varargs }, function()
    for _, scalar in ipairs(SCALARS) do writer:declare(scalar[1], scalar.kind) end
    -- Declared repeatedly, so that they are picked far more often than the lasting variables.
    for _ = 1, writer:pick { 1, 2, 4, 4 } do
      for _, pair in ipairs(PAIRS) do
        local first = writer:random(1, 2)
        writer:declare(pair[first], pair.kind)
        writer:declare(pair[3 - first], pair.kind)
      end
    end
    local statements = {}
    for index = 1, writer:random(5, 14) do
      statements[index] = index > 2 and writer:random(1, 3) == 1 and echo(writer, writer:pick(statements)) or writer:statements(1, 1)
    end
    return writer:expand("$touch\n") .. table.concat(statements)
  end)
end

local RESULTS = "seen1, seen2, seen3, seen4, seen5, seen6, sum"
local DECLARE_RESULTS = "local sum, open, seen1, seen2, seen3, seen4, seen5, seen6 = 0, 0\n"

-- How a pass runs the body: in place, or by calling `subject` in some way.
local CALLS = {
  false, "observe(subject(%s))", "observe(subject(%s))", "observe(apart(subject, %s))", "observe(apart(subject, %s))",
  "observe(finish_all(coroutine.create(subject), %s))",
}

return function(seed)
  local writer = Writer.new(seed)
  local features, rule_sets = choose_features(writer)
  writer.grammar = grammar_of(writer, rule_sets)
  writer.passes, writer.uses_globals = writer:random(24, 48), writer:random(1, 2) == 1

  local lines = { "-- " .. features, DECLARE_RESULTS .. "local busy, reached = false, 0" }
  local function add(template) lines[#lines + 1] = writer:expand(template) end
  add "local First, Second = { x = 7 }, { y = 8, z = 9 }"
  lasting_variables(writer, add)
  -- Definitions hold generated statements, which may use what any feature has set up.
  for _, phase in ipairs { "set_up", "definitions" } do
    for _, rules in ipairs(rule_sets) do
      for _, template in ipairs(rules[phase] or {}) do add(template) end
    end
  end

  local call = writer:pick(CALLS)
  local varargs = call and writer:random(1, 4) == 1
  local body = hot_body(writer, varargs)
  local arguments, names = arguments_for(writer, body)
  if writer:random(1, 4) == 1 then body = ("for _ = 1, 3 do\n%send\n"):format(body) end
  if call then
    lines[#lines + 1] = ("local function subject(%s%s)\n%s%sreturn open, %s, %s\nend"):format(names, varargs and ", ..." or "",
      DECLARE_RESULTS, body, RESULTS, names)
    body = call:format(names .. (varargs and writer:expand ", $extra_arguments" or ""))
  else
    body = ("%s%sobserve(open, %s, %s)"):format(DECLARE_RESULTS, body, RESULTS, names)
  end

  add(("local function passes(first)\nfor pass = first, %d do\nreached, busy = pass, false"):format(writer.passes))
  for _ = 1, writer:random(0, 2) do add "if pass == $late then $surprise end" end
  lines[#lines + 1] = ("%s\n%s\nend\nend"):format(arguments, body)
  -- An error ends only its own pass.
  add(("while reached < %d do show(pcall(passes, reached + 1)) end"):format(writer.passes))
  add("observe(open, " .. RESULTS .. ", up_i, up_r, up_s, up_v, global_i, x, y, up_a, global_a, up_xs, global_xs, First, Second)\n")
  return table.concat(lines, "\n")
end
