-- The features that concern calls (see common.lua for the conventions). A `callee` takes any values.
local function may_nest(writer) return writer.block_depth < 3 end
local function has_varargs(writer) return writer.frame.varargs end

-- The statements of a function that runs on the spot.
local function inner_block(varargs)
  return function(writer)
    return writer:scoped({ varargs = varargs }, function() return "\n" .. writer:statements(1, may_nest(writer) and 3 or 1) end)
  end
end

-- A local that the rest of its block, and the closures there, may use and assign.
local function declaration(kind, rule)
  return function(writer)
    local value = writer:rule(rule)
    return ("local %s = %s"):format(writer:declare(writer:fresh("c"), kind), value)
  end
end

return {
  {
    name = "closures",
    weight = 2,
    rules = {
      set_up = {
        -- Closures of one function, which share their variable or have one each.
        "local function counter(count) return function() return function() count = count + 1 return count end end end",
        "local shared, changer = counter(0)",
      },
      definitions = { "function changer(value) $effect return value end", "up_f, global_f = shared(), $test and shared() or changer" },
      statement = {
        { 4, "$seen = $callee($value)" }, "$callee()", "@callee = $callee", { 2, "$seen = up_i" }, { 2, "up_i = $integer" },
        declaration("integer", "integer"), declaration("any", "value"), { 6, "$closure", when = may_nest },
      },
      inner = { inner_block(false) },
      closure = {
        thinned = true,
        "do local function @new() $inner end @new() $block @new() end",
        "do local @new = $integer local function add() @new = @new + 1 end add() $block $seen = @new add() $seen = @new end",
        "do local @new = $value @callee = function(new) local old = @new @new = new return old end $block @new = $value end",
        "do local @new = $value @callee = function() return @new end end",
        "do local @new, @new2 = shared(), $test and shared() or counter(5)() $seen = @new() @new2() $seen = @new() end",
        "do local @new = {} for index = 1, 3 do @new[index] = function() index = index + 1 return index end end"
          .. " @new[1]() $seen, $seen = @new[1](), @new[2]() end",
        "do local @new = 0 keep(function() @new = @new + 1 return @new end) $block @new = $integer end",
        "do local function @new(depth) if depth > 0 then up_i = up_i + 1 return @new(depth - 1) end end @new($integer_leaf % 3) end",
        "@callee = function() up_i = up_i + 1 return up_i end", "@callee = changer",
      },
      surprise = { "up_f = cell(1)", "global_f = changer", "shared = counter(100)" },
    },
  },
  {
    name = "methods",
    rules = {
      definitions = {
        "First.__index, Second.__index = First, Second",
        "function First:get() return self.$name end function First:put(value) self.$name = value return self end",
        "function Second:get() $effect return self.id end Second.put = First.put",
      },
      new_record = { { 30, "setmetatable($plain_record, $new_metatable)" } },
      statement = {
        { 4, "if getmetatable(@record) then $seen = @record:get() end" }, { 4, "if @record.put then @record:put($value) end" },
        "$record.get = $test and $method or nil", "$seen = $record.$name",
      },
      method = { "First.get", "Second.get", "function() return $small end" },
      surprise = { { 2, "$metatable.get = $method" }, "First.put = rawequal", "setmetatable(Second, First) Second.put = nil" },
    },
  },
  {
    name = "varargs",
    rules = {
      set_up = {
        "local function same(...) return ... end",
        "local function rotate(first, ...) if select('#', ...) > 1 then return same(...) end return first, ... end",
      },
      vararg_block = { inner_block(true) },
      values = {
        leaf = "value",
        "$value, $value", "$value, $values", "same($values)", "rotate($values)", "nothing()", "table.unpack($list, 1, $integer_leaf % 4)",
        "select($integer_leaf % 2 + 1, 0, $values)", { 5, "...", when = has_varargs },
      },
      statement = {
        { 3, "$seen, $seen = $values" }, { 2, "$seen = select('#', $values)" }, "$seen = table.pack($values)", "$seen = { $values }",
        "$seen = select(-1, 0, $values)", "$seen = select($integer_leaf % 3 + 1, 0, 1, $values)",
        { 4, "$seen, $seen = (function(...) $vararg_block return $value, ... end)($values)", when = may_nest },
      },
    },
  },
  {
    name = "errors",
    rules = {
      set_up = {
        "local function fail(when, value) if when then error(value, 0) end return value end",
        -- On one line, since Lua 5.4.4 may blame an earlier line for a division by zero.
        "local function invert(divisor) return 1 // divisor end",
      },
      inner = { inner_block(false) },
      failure = {
        thinned = true,
        "fail($test, $item)", "if $test then error('failed') end", "$seen = invert($integer_leaf % 4)", "$seen = @any + 1",
        "assert($test)", "$seen = @any.id",
      },
      statement = { { 9, "$protected", when = may_nest }, "$seen, $seen = pcall(fail, $test, $item)", "$seen = pcall($callee, $value)" },
      protected = {
        thinned = true,
        { 3, "$seen, $seen = pcall(function() do $inner end $failure do $inner end end)" },
        "$seen, $seen = xpcall(function() do $inner end $failure end, function(problem) up_i = up_i + 1 return problem end)",
        "$seen = pcall(function() local held <close> = guard($small) do $inner end $failure end)",
        "do local held <close> = setmetatable({}, { __close = function() $effect end }) $block end",
        "$seen, $seen = pcall(pcall, function() $failure return $value end)", "if reached == $late then $failure end",
      },
    },
  },
  {
    name = "coroutines",
    rules = {
      set_up = { "local work, worker" },
      definitions = { "function work() while true do $effect coroutine.yield(sum) end end", "worker = coroutine.create(work)" },
      inner = { inner_block(false) },
      statement = { { 2, "$seen = pause($item)" }, { 2, "$seen, $seen = coroutine.resume(worker)" }, { 6, "$resume", when = may_nest } },
      resume = {
        thinned = true,
        "do local @new = coroutine.wrap(function() while true do do $inner end coroutine.yield($item) end end) @new() $block $seen = @new() end",
        "for item in coroutine.wrap(function() for index = 1, 2 do coroutine.yield(index) end end) do $seen = item $block end",
        "$seen, $seen = finish_all(coroutine.create(function(...) do $inner end return pause(1), ... end), $value)",
        "do local @new = coroutine.create(function() local held <close> = guard($small) coroutine.yield() end)"
          .. " coroutine.resume(@new) $block $seen = coroutine.close(@new) end",
        "do local @new = coroutine.wrap(function() local own = $integer coroutine.yield(function() own = own + 1 return own end)"
          .. " return own end) local add = @new() add() $seen = @new() $seen = add() end",
      },
      surprise = { "worker = coroutine.create(work)", "coroutine.close(worker)" },
    },
  },
}
