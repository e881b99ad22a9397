-- An error in an expression of several lines is reported at its operator or call.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "local a = 1\nlocal b = a\n+\n{}"
-- expect: test:3: attempt to perform arithmetic on a table value
try "local t = {}\nlocal x = t\n.a\n.b"
-- expect: test:4: attempt to index a nil value (field 'a')
try "local f\nf(\n1,\n2)"
-- expect: test:2: attempt to call a nil value (local 'f')
try "for _ in\n42\ndo\nend"
-- expect: test:2: attempt to call a number value (for iterator 'for iterator')
try "\n\nfunction missing.field() end"
-- expect: test:3: attempt to index a nil value (global 'missing')
