-- The rules that every swarm program has (see ../writer.lua for the notation). A feature adds
-- choices to them, and rules of its own.
--
-- These conventions keep out what Lua leaves open:
-- - A `list` is always a sequence. A `record` may have any keys, so its length, like the order of any
--   traversal, goes only into `open`, which is compared among Ember's engines alone.
-- - A `value` has no side effect, so the order of evaluation does not matter. What may run a
--   metamethod or a function is a statement of its own, or is assigned to `$seen`.
-- - A function whose body is generated does nothing while `busy`, so there is no recursion.
local function variable(kind)
  return function(writer) return writer:variable(kind) end
end

local function may_nest(writer) return writer.block_depth < 3 end

-- A feature's statements may all hold blocks, so only a limit is sure to end the nesting.
local function block(writer)
  if writer.block_depth >= 8 then return "" end
  return writer:scoped({}, function() return "\n" .. writer:statements(1, 3) end)
end

-- The body of a function that is called from the hot body, and may change what that relies on.
local function effect(writer)
  if not may_nest(writer) then return "" end
  return writer:scoped({ varargs = false }, function()
    return writer:pick { "", "sum = sum + 1 ", false, false } or
      ("if not busy then busy = true\n%sbusy = false end "):format(writer:statements(1, 2))
  end)
end

return {
  small = { function(writer) return tostring(writer:random(1, 9)) end },
  late = { function(writer) return tostring(writer:random(writer.passes // 2, writer.passes - 2)) end },
  sometimes = { { 2, "pass > $late" }, "pass == $late", "pass < $late", { 2, "pass % 2 == 0" }, "pass % 5 == 4" },
  block = { block },
  effect = { effect },
  seen = {
    function(writer)
      writer.last_seen = (writer.last_seen or 0) % 6 + 1
      return "seen" .. writer.last_seen
    end,
  },

  record = { variable "record" },
  list = { variable "list" },
  metatable = { variable "metatable" },
  callee = { variable "callee" },
  table = { { 5, "$record" }, "$list" },
  name = { thinned = true, { 2, "x" }, { 2, "y" }, "z", "w" },

  integer_constant = { "$small", "$small", "0" },
  number_constant = { "$small", "$small.5", "$small.0" },
  string_constant = { '"x"', '"y"', '"z"' },
  any_constant = { "nil", "false", "true", "$small", "$number_constant", "$string_constant" },
  integer_argument = { { 3, "pass" }, "pass % 4", "$sometimes and $integer_constant or $integer_constant" },
  number_argument = { "pass / 2", "$sometimes and $number_constant or pass", "$sometimes and $number_constant or $number_constant" },
  string_argument = { "$string_constant", { 2, "$sometimes and $string_constant or $string_constant" } },
  any_argument = { "pass", "$sometimes and pass or nil", { 2, "select($sometimes and 1 or 2, $any_constant, $any_constant)" }, "{ id = pass }" },
  extra_arguments = { "pass", "nil, pass", "table.unpack({ 1, 2.5, 'x' }, 1, pass % 4)", "table.unpack({}, 1, pass // $late)" },

  integer_leaf = { { 2, variable "integer" }, "$integer_constant" },
  number_leaf = { { 2, variable "number" }, "$integer_leaf", "$number_constant" },
  string_leaf = { { 2, variable "string" }, "$string_constant" },
  integer = { leaf = "integer_leaf", { 3, "$integer_leaf" }, "($integer_leaf + 1)" },
  number = { leaf = "number_leaf", { 2, "$number_leaf" } },
  string = { leaf = "string_leaf", { 2, "$string_leaf" } },
  -- Anything but nil.
  item = { thinned = true, { 4, "$integer" }, "$number", "$string", "true", "false", "$record", "{ id = $integer }" },
  value = { { 6, "$item" }, variable "any", "nil" },
  test = {
    thinned = true,
    "$integer_leaf % 2 == 0", "$integer_leaf > $late", "rawequal($record, $record)", variable "any", "not seen1",
    "reached > $late", "reached % 3 == 0",
  },

  plain_record = {
    { 2, "{ id = 1 }" }, { 3, "roomy()" }, "{}", "{ id = 1, x = 2 }", "{ id = 1, z = nil }", "{ x = 1, y = 2.5, id = 3 }", "{ 10, 20, id = 1 }", "dictionary()",
  },
  new_record = { "$plain_record" },
  new_list = { thinned = true, "{}", { 2, "{ 3, 1, 2 }" }, "{ 5 }", "{ 0.5, 1.5, 2.5, 3.5 }", "{ 4, 2, id = 1 }" },
  new_metatable = { "First", "Second" },
  new_callee = { "cell(0)" },

  -- Has the compiler learn something of both tables, before either is changed.
  touch = { "", { 3, "seen5, seen6 = a.id, b.id" }, { 3, "seen6 = b.id == a.id" } },

  statement = {
    { 1, "if $test then $block end", when = may_nest },
    { 1, "$compound", when = may_nest },
    "$rename",
  },
  compound = {
    thinned = true,
    "if $test then $block else $block end", "for _ = 1, 2 do $block if $test then break end end",
    "do local @new = 0 repeat @new = @new + 1 $block until @new > 1 or $test end",
    "do if $test then goto @new end do $block end ::@new:: end",
  },
  rename = {
    thinned = true,
    "@record = $record", "@record, @record2 = @record2, @record", "@record = $test and $record or $new_record",
    "@list = $list", "@any = $value", "@integer = @integer + 1", "sum = sum * 3 + ($test and 1 or 2)",
  },
  surprise = { "up_a = global_a", "global_a = $new_record", "up_r = up_r + 0.5", "up_v = $any_constant" },
}
