-- A message names the variable that held the wrong value.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "return missing.field"
-- expect: test:1: attempt to index a nil value (global 'missing')
try "local t = {} return t.inner.field"
-- expect: test:1: attempt to index a nil value (field 'inner')
try "local t t.x = 1"
-- expect: test:1: attempt to index a nil value (local 't')
try "local up return (function() return up[1] end)()"
-- expect: test:1: attempt to index a nil value (upvalue 'up')
try "missing()"
-- expect: test:1: attempt to call a nil value (global 'missing')
try "local t = {} t:absent()"
-- expect: test:1: attempt to call a nil value (method 'absent')
try "local t = {} t.absent()"
-- expect: test:1: attempt to call a nil value (field 'absent')
try "local n = 5 n:method()"
-- expect: test:1: attempt to index a number value (local 'n')
try "local t = {} return t.count + 1"
-- expect: test:1: attempt to perform arithmetic on a nil value (field 'count')
try "local t = {} return 'a' .. t"
-- expect: test:1: attempt to concatenate a table value (local 't')
try "local flag = true return #flag"
-- expect: test:1: attempt to get length of a boolean value (local 'flag')
try "local t = {} return -t"
-- expect: test:1: attempt to perform arithmetic on a table value (local 't')
try "local half = 0.5 return 1 | half"
-- expect: test:1: number (local 'half') has no integer representation
try "return ('text')()"
-- expect: test:1: attempt to call a string value (constant 'text')
