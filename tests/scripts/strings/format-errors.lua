-- Bad formats and bad arguments are refused.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "string.format('%d', 1.5)"
-- expect: test:1: bad argument #2 to 'format' (number has no integer representation)
try "string.format('%d', 'x')"
-- expect: test:1: bad argument #2 to 'format' (number expected, got string)
try "string.format('%s %s', 1)"
-- expect: test:1: bad argument #3 to 'format' (no value)
try "string.format('%y', 1)"
-- expect: test:1: invalid conversion '%y' to 'format'
try "string.format('%100d', 1)"
-- expect: test:1: invalid conversion specification: '%100d'
try "string.format('%q', {})"
-- expect: test:1: bad argument #2 to 'format' (value has no literal form)
try "string.format('%10q', 'x')"
-- expect: test:1: specifier '%q' cannot have modifiers
try "string.format('%10s', 'a\\0b')"
-- expect: test:1: bad argument #2 to 'format' (string contains zeros)
