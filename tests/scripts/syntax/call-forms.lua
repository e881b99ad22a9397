-- A string or a constructor is an argument list, and a call can follow on the next line.
local function echo(x) return function(y) return #x + #y end end
print(echo "abc" { 1, 2 }, echo [[z]] 'yy')
-- expect: 5	3
local object = { tag = "t" }
function object:show(x) return self.tag .. #x end
print(object:show "four", object:show { 1 })
-- expect: t4	t1
local alias = echo
("first")("x")
print(alias);
-- expect: 6
(print)("separate");;;
-- expect: separate
