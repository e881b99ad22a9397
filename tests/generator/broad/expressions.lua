-- The grammar of expressions, by the kind of value that they give (see ../writer.lua for the notation).
--
-- A `number` is an integer or a float. An `array` is a sequence of at least three numbers. An
-- `object` answers to x, y, get and step, itself or through its class. Nothing here depends on the
-- order of `pairs`, on the length of a table with holes, on an address, or on the sign of a NaN.
local function variable(kind)
  return function(writer) return writer:variable(kind) end
end

local function above_level(level)
  return function(writer) return writer.frame.level > level end
end

local function has_varargs(writer) return writer.frame.varargs end

-- Metamethods have level 0 and methods level 1.
local may_use_operators, may_call_methods = above_level(0), above_level(1)

return {
  small = { function(writer) return tostring(writer:random(1, 9)) end },
  position = { "1", "2", "3" },

  integer_constant = {
    { 8, "$small" }, "0", "0", "(-1)", "(-$small)", "16", "63", "64", "127", "128", "(-129)", "255", "65536",
    "2147483647", "2147483648", "(-2147483648)", "4294967296", "9007199254740993",
    "0x7fffffffffffffff", "0x8000000000000000", "math.maxinteger", "math.mininteger",
  },
  float_constant = {
    { 4, "$small.5" }, { 3, "$small.0" }, "0.1", "0.0", "(-0.0)", "(-$small.25)", "1e15", "2^53", "2^63", "(-2^63)",
  },
  divisor = { { 3, "$small" }, "(-$small)", "16", "1000003", { 2, "($bits | 1)" } },

  integer_variable = { variable "integer" },
  integer_leaf = { { 2, variable "integer" }, "$integer_constant" },
  number_leaf = { { 6, variable "number" }, { 2, "$integer_leaf" }, "$float_constant", "$an_object.x" },
  string_leaf = { { 5, variable "string" }, '""', '"a"', '"ember"', '"10"', '"a b,c"', '"x\\0y"' },
  boolean_leaf = { { 2, variable "boolean" }, { 3, "($number_leaf < $number_leaf)" }, "true", "false" },
  any_leaf = { { 4, variable "any" }, "nil", "false", "$number_leaf", "$string_leaf", "$boolean_leaf", "$an_object" },
  an_array = { variable "array" },
  an_object = { variable "object" },

  -- Lua 5.4.4 miscompiles a bitwise operator whose operand is an and/or that ends in a constant.
  bits = { { 3, "$integer_leaf" }, "($integer + $integer_variable)", "($integer_variable * $integer)" },

  integer = {
    leaf = "integer_leaf",
    { 4, "$integer_leaf" }, { 4, "($integer + $integer)" }, { 2, "($integer - $integer)" }, { 2, "($integer * $integer)" },
    { 2, "($integer // $divisor)" }, { 3, "($integer % $divisor)" }, "(- $integer)", "(~$bits)",
    "($bits & $bits)", "($bits | $bits)", "($bits ~ $bits)", "($bits << $bits)", "($bits >> $small)",
    "($integer_leaf + $integer_leaf * $small - $integer_leaf)", { 2, "($boolean and $integer or $integer)" },
    "(#$an_array)", "(#($string))", "(($string):byte($position) or 0)", "(math.tointeger($number) or $integer)",
    "math.abs($integer)", "math.max($integer, $integer)", 'select("#", $values)', "(($string):find($pattern) or 0)",
    { 2, 'select("#", ...)', when = has_varargs },
  },

  index = { { 2, "$position" }, "$position.0", "#$an_array", { 3, "$integer % #$an_array % 3 + 1" } },
  -- Where any array may be written. Another array's length could be past its end, and leave a hole.
  safe_index = { { 2, "$position" }, "$position.0", "#$an_array % 3 + 1", { 3, "$integer % #$an_array % 3 + 1" } },
  field = { { 3, "x" }, { 2, "y" } },

  -- Lua 5.4.4 subtracts a constant 0 by adding it, which loses the sign of -0.0.
  number = {
    leaf = "number_leaf",
    { 4, "$number_leaf" }, { 3, "$integer" }, { 6, "($number + $number)" }, "($number - @number)", "($number - $small)", "($number - ($number * @number))",
    { 3, "($number * $number)" }, "($number / $divisor)", "($number // $divisor)", { 2, "($number % $divisor)" },
    "($number % $float_constant)", "($number / $number)", "($number ^ 2)", "(- $number)", '($number + "$small")',
    { 2, "($boolean and $number or $number)" }, "(tonumber($any) or $number)",
    { 4, "$an_array[$index]" }, "($an_array[$number_leaf] or $small)", { 5, "$an_object.$field" },
    '$an_object["$field"]', "($an_object.extra or $small)", "(bag[$key] or $small)",
    "math.floor($number)", "math.ceil($number)", "math.abs($number)", "math.sqrt(math.abs($number))",
    "math.min($number, $number)", "math.max($number, $number, $number)", "math.fmod($number, $divisor)",
    "(select(-1, $values, $number))", "pause($number)",
    { 6, "($call)", when = above_level(1) },
    { 2, "$operator", when = may_use_operators },
    { 2, "((...) or $small)", when = has_varargs },
    { 2, "(select($position, ...) or $small)", when = has_varargs },
  },

  operator = {
    "($an_object + $number)", "($number + $an_object)", "(- $an_object)", "(#$an_object)", "($an_object($number))",
    "($an_object .. $string_leaf)", "(($an_object + $an_object) * $small)",
  },

  -- A call gives a number, and then perhaps more of them.
  callee = { variable "function1", { 1, variable "function2", when = above_level(2) } },
  call = {
    { 4, "$callee($arguments)" },
    { 2, "$an_object:get()", when = may_call_methods },
    { 2, "$an_object:step($arguments)", when = may_call_methods },
  },
  arguments = { { 4, "$number, $number" }, "$number, $number, $numbers" },
  numbers = {
    { 2, "$number_leaf" }, "$number_leaf, $number_leaf", "table.unpack($an_array, 1, $position)",
    { 2, "$call", when = above_level(1) }, { 3, "...", when = has_varargs },
  },
  values = { { 2, "$any" }, "$any, nil", "$any, $numbers", "$numbers", "nil, $any, $any", "nothing()", "(nothing())" },

  -- Lua 5.4.4 also miscompiles an upvalue indexed by a comparison.
  key = { "$integer % 8", "$integer % 5 * 1000", "$small.0", "$small.5", '"k" .. $integer % 6', "$string_leaf", variable "boolean" },
  pattern = { '"a"', '"%a+"', '"%d"', '"^.?e"', '"[ ,]"', '"%w*"', '"(.)%1"' },

  string = {
    leaf = "string_leaf",
    { 3, "$string_leaf" }, { 3, "($string .. $string)" }, "($string .. $integer .. $string_leaf)", "($float_constant .. $string)",
    "($string):sub($integer % 7 - 3, $integer)", "string.sub($string, $position, $position)", "($string):upper()",
    "($string):rep($integer % 3)", "($string):reverse()", "type($any)", "math.type($number)", "tostring($integer)",
    "describe($any)", '("%d:%5s"):format($integer, $boolean)', "string.char($integer % 26 + 97)",
    '(($string):gsub($pattern, "<%0>", 2))', "(($string):match($pattern) or $string)", "($boolean and $string or $string)",
  },

  ordering = { "<", "<=", ">", ">=" },
  equality = { "==", "~=" },
  boolean = {
    leaf = "boolean_leaf",
    "$boolean_leaf", { 5, "($number $ordering $number)" }, { 2, "($integer $ordering $integer)" },
    { 2, "($number $equality $number)" }, { 3, "($integer % $small == 0)" }, "($string $ordering $string)",
    "($string $equality $string)", { 2, "(not $any)" }, "(not ($number $ordering $number))",
    { 2, "($boolean and $boolean)" }, { 2, "($boolean or $boolean)" }, "($boolean and not $boolean or $boolean)",
    "rawequal($any, $any)", '(type($any) == "number")', "($any $equality nil)",
    { 1, "($any $equality $any)", when = may_use_operators },
    { 1, "($an_object $ordering $an_object)", when = may_use_operators },
  },

  any = {
    leaf = "any_leaf",
    { 3, "$any_leaf" }, { 2, "$number" }, "$string", "$boolean", { 2, "($any and $any)" }, { 2, "($any or $any)" },
    "($any and $any or $any)", "($any or $any and $any)", "$an_object.extra", "bag[$key]",
  },

  class = { "Base", "Derived", "Other" },
  object = {
    { 3, "$an_object" }, { 2, "setmetatable({ x = $number, y = $number }, $class)" },
    "setmetatable({ y = $number, x = $number }, $class)", "setmetatable({ extra = $number, x = $number }, $class)",
    "setmetatable({}, $class)", "setmetatable({ $number, x = $integer }, $class)",
  },
  array = {
    { 2, "$an_array" }, { 2, "{ $number, $number, $number }" }, "{ $integer, $integer, $integer, $small, $small }",
    "{ $number, $small, $small, $numbers }", "{ [3] = $number, [2] = $number, [1] = $number }",
    "table.pack($number, $number, $number)", "table.move($an_array, 1, 3, 1, {})",
  },
}
