-- The target keeps its old value until the whole right side is known.
local a, b = 2, 3
a = (b + 1) * a - a
print(a)
-- expect: 6
a = { a, b, a }
print(a[1], a[3])
-- expect: 6	6
a = a[2] .. a[1] .. #a
print(a)
-- expect: 363
b = b > 5 and b or b < 5 and -b or b
print(b)
-- expect: -3
local f = function(x) return x + b end
f = f(f(10))
print(f)
-- expect: 4
b = not b == b
print(b)
-- expect: false
