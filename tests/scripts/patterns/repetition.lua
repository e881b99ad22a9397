-- Greedy, lazy and optional items, and anchors.
print(("<a><b>"):match("<(.*)>"), ("<a><b>"):match("<(.-)>"), ("aaab"):match("a+ab"), ("b"):match("a+"))
-- expect: a><b	a	aaab	nil
print(("color colour"):gsub("colou?r", "hue"))
-- expect: hue hue	2
print(("aab"):match("^a-b$"), ("ba"):match("^a"), ("a$b"):match("a$b"), ("a^"):match("a^"), ("*a"):match("*a"))
-- expect: aab	nil	a$b	a^	*a
print(("aaa"):gsub("^a", "b"))
-- expect: baa	1
