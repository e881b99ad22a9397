-- The grammar of statements and functions (see ../writer.lua for the notation).
local MAX_HEAT = 150

local function may_nest(writer) return writer.block_depth < 4 end
local function may_loop(writer) return may_nest(writer) and writer.frame.heat * 3 <= MAX_HEAT end
local function in_loop(writer) return writer.frame.continue end
local function may_call(writer) return writer.frame.level > 1 end
local function may_define(writer) return may_call(writer) and may_nest(writer) end

local function block(writer)
  return writer:scoped({}, function() return "\n" .. writer:statements(1, 2) end)
end

-- `local NAME = VALUE`, with the name in scope from then on.
local function declaration(kind, attribute)
  return function(writer)
    local value, name = writer:rule(kind), writer:fresh(kind:sub(1, 1))
    return ("local %s%s = %s"):format(writer:declare(name, kind, attribute), attribute or "", value)
  end
end

-- A loop of about three passes. In `template`, BODY is the body, in which I is an integer and V a
-- number, as far as the template declares them.
local function loop(template)
  return function(writer)
    local names = { I = writer:fresh("i"), V = writer:fresh("n") }
    local frame = { heat = writer.frame.heat * 3, continue = writer:fresh("continue") }
    -- Lua 5.4.4's break does not always close the fourth value of a generic for.
    frame.may_break = not template:find("guard")
    local outline = writer:expand(template)
    names.BODY = writer:scoped(frame, function()
      if template:find("%f[%w]I%f[%W]") then writer:declare(names.I, "integer", true) end
      if template:find("%f[%w]V%f[%W]") then writer:declare(names.V, "number") end
      return ("\ndo\n%send ::%s::\n"):format(writer:statements(1, 3), frame.continue)
    end)
    return (outline:gsub("%f[%w]%u+%f[%W]", names))
  end
end

-- A function of numbers that returns numbers, or a method if it has a receiver.
local function function_of(level, receiver, parameter_count)
  return function(writer)
    local frame = { level = level, heat = MAX_HEAT // 3, varargs = writer:random(1, 3) == 1, continue = false }
    return writer:scoped(frame, function()
      local parameters = { receiver and writer:declare(receiver, "object", true) }
      for _ = 1, parameter_count or 2 do parameters[#parameters + 1] = writer:declare(writer:fresh("p"), "number") end
      if frame.varargs then parameters[#parameters + 1] = "..." end
      return ("function(%s)\n%s%s\nend"):format(table.concat(parameters, ", "), writer:statements(0, 2), writer:rule("return"))
    end)
  end
end

-- A function that is run on the spot, so it may call whatever its surroundings may.
local function thunk(writer)
  return writer:scoped({ varargs = false, continue = false }, function()
    return ("function()\n%s%s\nend"):format(writer:statements(1, 2), writer:rule("return"))
  end)
end

return {
  block = { block },
  thunk = { thunk },
  function1 = { function_of(1) },
  function2 = { function_of(2) },
  getter = { function_of(1, "self", 0) },
  method = { function_of(1, "self") },
  ["return"] = { { 4, "return $number" }, "return $number, $numbers", { 2, "return $call", when = may_call } },

  statement = {
    { 6, "$declaration" }, { 12, "$assignment" }, { 4, "$multiple_assignment" }, { 3, "$table_operation" },
    { 2, "show($values)" }, { 3, "note($number)" }, "note($any)",
    { 3, "$call", when = may_call },
    { 3, "if $boolean then $block end", when = may_nest },
    { 2, "if $any then $block elseif $boolean then $block else $block end", when = may_nest },
    { 3, "$loop", when = may_loop },
    { 3, "if $boolean then $jump end", when = in_loop },
    { 1, "if $integer % 16 == 3 then $return end" },
    { 2, "$protected", when = may_nest },
    { 2, "$closure", when = may_define },
  },

  declaration = {
    { 3, declaration "integer" }, { 4, declaration "number" }, declaration "string", declaration "boolean",
    declaration "any", declaration "array", { 2, declaration "object" },
    declaration("integer", " <const>"), declaration("number", " <const>"),
    function(writer)
      local values = writer:rule("values")
      return ("local %s, %s = %s"):format(writer:declare(writer:fresh("a"), "any"), writer:declare(writer:fresh("a"), "any"), values)
    end,
  },

  assignment = {
    { 3, "@integer = $integer" }, { 3, "@integer = @integer + $integer" }, { 3, "@number = $number" },
    { 4, "@number = @number + $number" }, "@number = $number - @number * $small", "@number = $boolean and $number or @number",
    "@string = ($string):sub(-12)", "if #@string < 60 then @string = @string .. ($string_leaf):sub(1, 5) end",
    "@boolean = $boolean", "@boolean = not @boolean or $boolean", "@any = $any", "@any = $any and @any or $any",
    "@any = @any or $any", { 3, "$an_object.$field = $number" }, { 2, "@object.x = @object.x + $number" },
    { 3, "$an_array[$safe_index] = $number" }, "@object = $object", "@array = $array", "@array = { @array[2], @array[1], $number }",
  },

  multiple_assignment = {
    "@number, @number2 = @number2, @number", "@number, @number2, @number3 = @number2, @number3 + 1, @number",
    "@integer, @number = $integer, @integer", "@any, @any2, @any3 = $values", "@number, @any = $number, $any, $values",
    "@array[1], @array[$safe_index] = @array[3], @array[1]", "@object.x, @object.y = @object.y, @object.x",
    "@object, @object.x = $object, $number", "@object.y, @object = $number, $object",
    "bag[@integer % 4], @integer = $number, $integer", "@integer, bag[@integer] = $small, nil",
    "@array[2], @array = $number, $array",
  },

  table_operation = {
    { 2, "bag[$key] = $number" }, "bag[$key] = nil", "rawset($an_object, '$field', $number)",
    "if #@array < 8 then @array[#@array + 1] = $small end", "if #@array < 8 then table.insert(@array, $position, $number_leaf) end",
    "if #@array > 3 then @number = table.remove(@array) end", "if #@array > 3 then @array[#@array] = nil end",
    "if #@array > 3 then table.remove(@array, 1) end",
    "for _ in pairs(bag) do @integer = @integer + 1 end",
    "for key, value in pairs(bag) do bag[key] = math.type(value) and value > $small and value - 1 or nil end",
    "do local @new = { $integer, $integer, $integer } table.sort(@new, function(a, b) return a > b end) @array = @new end",
  },

  loop = {
    { 3, loop "for I = 1, 3 do BODY end" }, loop "for I = $integer % 3, 0, -1 do BODY end",
    loop "for I = math.maxinteger - 2, math.huge do BODY end", loop "for I = math.mininteger + 4, math.mininteger, -2 do BODY end",
    loop "for V = 0.5, 1.5, 0.5 do BODY end", loop "for I = 1, 2.5 do BODY end",
    { 2, loop "for I, V in ipairs($an_array) do if I > 4 then break end BODY end" },
    loop "for I, V in pairs { $number, $number } do BODY end", loop "for I in up_to, 3, 0 do BODY end",
    loop "for I in up_to, 2, 0, guard($small) do BODY end",
    loop "do local I = 0 while I < 3 and $boolean do I = I + 1 BODY end end",
    loop "do local I = 0 repeat I = I + 1 local V = $number; BODY until I >= 3 or V > $small end",
    loop "do local I = 0 ::@new:: repeat I = I + 1 BODY until true if I < 3 then goto @new end end",
    loop "for V in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * $small) end end) do BODY end",
  },
  jump = {
    { 1, "break", when = function(writer) return writer.frame.may_break end },
    function(writer) return "goto " .. writer.frame.continue end,
  },

  protected = {
    "show(pcall($thunk))", "@boolean, @any = pcall($thunk)", "show(xpcall($thunk, describe))",
    "@boolean, @any = pcall(function(n) if n % 3 == 0 then error($thrown) end return n end, $integer)",
    "@boolean = pcall(function() local held <close> = guard($small) @number = @number + $an_object.extra end)",
    "do local held <close> = guard($small) $block end", "@number = finish(coroutine.create($thunk))",
  },
  thrown = { '"failed"', '"failed", 0', "{ x = n }", "n" },

  closure = {
    function(writer)
      local body = writer:rule("function1")
      return ("local %s = %s"):format(writer:declare(writer:fresh("f"), "function1"), body)
    end,
    "keep(function() @number = @number + 1 return @number, $integer_variable end)",
    "keep(function() return $number_leaf, $integer_variable end)",
    function(writer) return writer:variable("function1", true) .. " = " .. writer:rule("function1") end,
  },

  -- What happens once, in the middle of a hot loop, to spoil what a compiler has assumed.
  surprise = {
    { 3, "@number = @number + 0.5" }, "@number = $integer", "@number = 0 / 0", "@integer = math.maxinteger - $small",
    "global_number = $float_constant", "setmetatable(_ENV, { __index = { global_number = $small } }) global_number = nil",
    "@any = $object", "@array[$position] = $float_constant",
    "@array = setmetatable({ 1, 2, 3 }, { __index = function() return 0.5 end }) @array[4] = 4",
    { 2, "@object = $object" }, { 2, "$an_object.$field = nil" }, "$an_object.extra = $number", "$an_object.x = $float_constant",
    "for i = 1, 40 do @object['pad' .. i] = i end", { 2, "setmetatable($an_object, $class)" },
    "$class.$field = $number", "$class.extra = $number", { 2, "$class.get = $getter" }, "$class.step = $method",
    "$an_object.get = $getter", "Derived.get = nil", "setmetatable(Derived, Other)", "Derived.__index = Other",
    "Other.__index = function(_, key) return Base[key] end", "$class.__add = function() return $small end",
    "$class.__newindex = function(object, key, value) show(key) rawset(object, key, value) end", "$class.__eq = nil",
    { 3, function(writer) return writer:variable("function1", true) .. " = " .. writer:rule("function1") end },
    function(writer) return writer:variable("function1", true) .. " = " .. writer:pick { "math.max", "math.min", "pause" } end,
    function(writer) return writer:variable("function2", true) .. " = " .. writer:rule("function2") end,
    "math.floor = math.ceil", "math.abs = function(n) return n < 0 and - n or n end", "math.max = math.min",
    "type = describe", "ipairs = function(t) return function(_, i) if i < 2 then return i + 1, t[1] end end, t, 0 end",
    "provoke_collection()", "error($thrown_late)", "victim = $wrong", "victim = $wrong",
  },
  thrown_late = { '"late"', "$an_object" },
  -- Not nil, which could make a hole in an array.
  wrong = { "false", '"7"', '"seven"', "{}", "true" },
}
