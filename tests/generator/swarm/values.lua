-- The features that concern numbers and strings (see common.lua for the conventions).
--
-- Two faults of Lua 5.4.4 are avoided: it subtracts a constant 0 by adding it, and it miscompiles a
-- bitwise operator whose operand is an and/or. No float is made into text, as NaN has a sign there.
local INTEGER_EDGES = {
  thinned = true,
  "(-1)", "(-$small)", "63", "64", "255", "0x7fffffff", "0x80000000", "(-0x80000000)", "(1 << 53 | 1)", "math.maxinteger",
  "math.mininteger",
}

return {
  {
    name = "integer edges",
    rules = {
      integer_constant = INTEGER_EDGES,
      integer = { { 6, "$integer_operation" } },
      integer_operation = {
        thinned = true,
        "($integer + $integer)", "($integer - $integer)", "($integer * $integer)", "($integer // ($integer | 1))",
        "($integer % ($integer | 1))", "($integer // $small)", "($integer % $small)", "($integer % -$small)", "($integer & $integer)",
        "($integer ~ $integer)", "($integer << $integer)", "($integer >> $integer)", "(- $integer)", "(~$integer)",
        "math.abs($integer)", "math.min($integer, $integer)",
      },
      test = { "$integer < $integer", "$integer <= $number", "$integer == $number", "math.ult($integer, $integer)" },
      statement = {
        { 4, "@integer = $integer" }, { 3, "$seen = $integer" }, "$seen = math.floor($integer / $small)", "$seen = $table[$integer]",
        "do local @new = $integer for index = @new, @new + $small // 3 do sum = sum * 3 + index end end",
        "do local @new = 0 for index = $integer, $integer, $integer | 1 do sum = sum + index @new = @new + 1 if @new == 3 then break end end end",
      },
      surprise = { "up_i = $integer_constant" },
    },
  },
  {
    name = "float edges",
    rules = {
      integer_constant = INTEGER_EDGES,
      number_constant = {
        thinned = true,
        "0.0", "(-0.0)", "0.1", "(-$small.5)", "(2^53)", "(2^63)", "(-2^63)", "1e308", "5e-324", "math.huge", "(-math.huge)", "(0/0)",
      },
      number = { { 6, "$number_operation" } },
      number_operation = {
        thinned = true,
        "($number + $number)", "($number - @number)", "($number * $number)", "($number / $number)", "($number // ($number + 0.0))",
        "($number % ($number * 1.0))", "($number ^ 2)", "(- $number)", "math.abs($number)", "math.sqrt($number)",
        "math.max($number, $number)", "math.min($number, $number)", "($test and $number or $number)",
      },
      test = { "$number < $number", "not ($number <= $number)", "$number == $number", "$number >= $integer_leaf" },
      statement = {
        { 4, "@number = $number" }, { 3, "$seen = $number" }, "$seen = math.tointeger($number)", "$seen = math.type($number)",
        "$seen, $seen = pcall(math.floor, $number)", "do local @new = $number if @new - @new == 0 then $seen = math.ceil(@new) end end",
        "$seen = $table[$number]", "for step = 0.5, $small / 4 do @number = @number + step end",
      },
      surprise = { "up_r = $number_constant" },
    },
  },
  {
    name = "strings",
    rules = {
      string_constant = { thinned = true, '""', '"xy"', '"abcab"', '"10"', '"a\\0\\255z"', '("long "):rep(8)', '("long "):rep(9)' },
      offset = { "1", "2", "(-1)", "(-$small)", "$small", "0", "$integer_leaf % 7 - 2" },
      string = { { 6, "$string_operation" } },
      string_operation = {
        thinned = true,
        "($string .. $string):sub(-50)", "($string_leaf .. $integer_leaf):sub(-50)", "($string):sub($offset, $offset)",
        "($string):sub($offset)", "string.char($integer_leaf & 255)", "($string):upper()", "tostring($integer)", "type($value)",
        "(($string):match('%a+') or '')", "('%d'):format($integer)",
      },
      test = { "$string == $string", "$string < $string", "($string):sub($offset, $offset) == 'xy'", "#$string_leaf > 2" },
      statement = {
        { 3, "@string = $string" }, { 2, "$seen = $string" }, "$seen = #($string)", "$seen, $seen = ($string):byte($offset, $offset)",
        "$seen = ($string):byte($offset)", "$record[$string] = $value", "$seen = $record[$string]", "$seen = tonumber($string)",
        -- Appending shares a buffer, which the older string must not notice.
        { 2, "if #@string < 70 then local @new = @string @string = @string .. $string_leaf $seen, $seen = @new .. 'x', @new end" },
        "$seen = ($string):gsub('%a', function() @integer = @integer + 1 end)",
      },
      surprise = { "up_s = $string_constant" },
    },
  },
}
