-- Only numbers with numbers and strings with strings are ordered.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "return 1 < 'x'"
-- expect: test:1: attempt to compare number with string
try "return nil > 1"
-- expect: test:1: attempt to compare number with nil
try "return {} <= {}"
-- expect: test:1: attempt to compare two table values
try "local f = print return f >= 1.5"
-- expect: test:1: attempt to compare number with function
try "return true < false"
-- expect: test:1: attempt to compare two boolean values
