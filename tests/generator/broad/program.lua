-- Gives the text of the program for a seed: some classes and variables, a few sections that each
-- run protected, and a last look at everything. It runs in the environment that harness.lua makes.
local Writer = require "writer"
local grammar = Writer.weigh(require "broad.expressions", (require "broad.statements"))

local VARIABLES = {
  { "global_integer = $integer_constant", "integer" },
  { "local count = $small", "integer" },
  { "global_number = $small", "number" },
  { "local total = $float_constant", "number" },
  { "local amount = $small", "number" },
  { 'local text = "ember"', "string" },
  { "local flag = true", "boolean" },
  { "local thing = false", "any" },
  { "local list = { $small, $small, $float_constant }", "array" },
  { "local first = setmetatable({ x = $small, y = $small }, $class)", "object" },
  { "local second = setmetatable({ y = $small.5 }, $class)", "object" },
  { "global_function = $function1", "function1" },
  { "local helper = $function1", "function1" },
  { "local outer = $function2", "function2" },
}

local PROLOGUE = [[
local Base, Derived, Other = classes()
local bag = {}
]]

local METHODS = [[
Derived.get = $getter
$class.step = $method
]]

local EPILOGUE = [[
show(global_integer, global_number, count, total, amount, text, flag, thing, list, first, second)
]]

local function locals(writer)
  local lines = {}
  for i = 1, writer:random(1, 4) do lines[i] = writer:rule("declaration") .. ";\n" end
  return table.concat(lines)
end

-- `victim` is the one variable that a surprise may give a wrong type, so that the error which
-- follows ends this section and no other.
local function hot_loop(writer)
  local passes = writer:random(12, 50)
  local text = "local victim = " .. writer:rule("small") .. "\n" .. locals(writer)
  writer:declare("victim", "number")
  return text .. writer:scoped({ heat = passes, continue = "next_pass", may_break = true }, function()
    writer:declare("pass", "integer", true)
    local surprises = {}
    for i = 1, writer:random(1, 3) do
      surprises[i] = ("if pass == %d then %s end\n"):format(writer:random(passes // 2, passes - 1), writer:rule("surprise"))
    end
    local body = writer:statements(2, 5) .. writer:expand(writer:pick { "", "note(@number) note(@integer)\n", "note($number)\n" })
    return ("for pass = 1, %d do\n%sdo\n%send ::next_pass::\nend\n"):format(passes, table.concat(surprises), body)
  end)
end

local function section(writer, body)
  local call = writer:pick { "pcall(%s, 1, 2.5)", "pcall(%s)", "pcall(finish, coroutine.create(%s))" }
  local text = writer:scoped({ varargs = true }, function()
    local outer_count = #writer.variables
    local statements, names = body(writer), {}
    for i = outer_count + 1, #writer.variables do names[#names + 1] = writer.variables[i].name end
    return ("function(...)\n%sshow(%s)\nreturn 0\nend"):format(statements, table.concat(names, ", "))
  end)
  return "show(" .. call:format(text) .. ")\n"
end

return function(seed)
  local writer = Writer.new(seed, grammar)
  local parts = { PROLOGUE }
  for _, variable in ipairs(VARIABLES) do
    parts[#parts + 1] = writer:expand(variable[1]) .. "\n"
    writer:declare(variable[1]:match("([%w_]+) ="), variable[2])
  end
  parts[#parts + 1] = writer:expand(METHODS)
  parts[#parts + 1] = section(writer, function() return locals(writer) .. writer:statements(2, 5) end)
  for _ = 1, writer:random(1, 2) do parts[#parts + 1] = section(writer, hot_loop) end
  parts[#parts + 1] = EPILOGUE
  return table.concat(parts)
end
