-- Bounds must be numbers, and the step cannot be zero.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "for i = 1, 2, 0 do end"
-- expect: test:1: 'for' step is zero
try "for i = 1.0, 2, 0.0 do end"
-- expect: test:1: 'for' step is zero
try "for i = {}, 2 do end"
-- expect: test:1: bad 'for' initial value (number expected, got table)
try "for i = 1, nil do end"
-- expect: test:1: bad 'for' limit (number expected, got nil)
try "for i = 1, 2, print do end"
-- expect: test:1: bad 'for' step (number expected, got function)
