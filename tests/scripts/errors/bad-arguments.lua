-- Library functions name themselves, the argument and what they wanted.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "ipairs()"
-- expect: test:1: bad argument #1 to 'ipairs' (value expected)
try "type()"
-- expect: test:1: bad argument #1 to 'type' (value expected)
try "rawlen(1)"
-- expect: test:1: bad argument #1 to 'rawlen' (table or string expected, got number)
try "rawget('x', 1)"
-- expect: test:1: bad argument #1 to 'rawget' (table expected, got string)
try "string.upper({})"
-- expect: test:1: bad argument #1 to 'upper' (string expected, got table)
try "('x'):rep({})"
-- expect: test:1: bad argument #1 to 'rep' (number expected, got table)
try "local t = { upper = string.upper } t:upper()"
-- expect: test:1: calling 'upper' on bad self (string expected, got table)
try "local alias = math.sqrt alias('x')"
-- expect: test:1: bad argument #1 to 'alias' (number expected, got string)
try "collectgarbage('nonsense')"
-- expect: test:1: bad argument #1 to 'collectgarbage' (invalid option 'nonsense')
try "coroutine.resume(1)"
-- expect: test:1: bad argument #1 to 'resume' (thread expected, got number)
try "table.sort({ 2, 1 }, 1)"
-- expect: test:1: bad argument #2 to 'sort' (function expected, got number)
