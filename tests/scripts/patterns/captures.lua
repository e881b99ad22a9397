-- Nested, position and back-reference captures.
print(("key = value"):match("((%w+) = (%w+))"))
-- expect: key = value	key	value
print(("hello"):match("()ll()"))
-- expect: 3	5
print(([[say "it's" now]]):match("([\"'])(.-)%1"))
-- expect: "	it's
print(("abcabc"):find("(b)(c)", 3))
-- expect: 5	6	b	c
for at, word in ("one two"):gmatch("()(%a+)") do print(at, word) end
-- expect: 1	one
-- expect: 5	two
