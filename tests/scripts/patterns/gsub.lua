-- Replacement by string, table and function, with a limit.
print(("one two"):gsub("(%w+) (%w+)", "%2 %1 %0 %%"))
-- expect: two one one two %	1
print(("abc"):gsub("%w", "%1%1", 2))
-- expect: aabbc	2
print(("abc"):gsub("", "-"))
-- expect: -a-b-c-	4
print(("abc"):gsub("()b", "%1"))
-- expect: a2c	1
print(("$a $b $c"):gsub("%$(%w)", { a = 1, b = false }))
-- expect: 1 $b $c	3
print(("1 2 3"):gsub("%d", function(d) return d ~= "2" and d * 1.5 end))
-- expect: 1.5 2 4.5	3
print(("ab"):gsub(".", setmetatable({}, { __index = function(_, c) return (c:gsub(".", "%0%0")) end })))
-- expect: aabb	2
print(("abc"):gsub(".", "x", 0))
-- expect: abc	0
