-- The utf8 library on well-formed text.
local text = "añ€😀"
print(#text, utf8.len(text), utf8.len(text, 4), utf8.len(""), utf8.codepoint(text, 1, -1))
-- expect: 10	4	2	0	97	241	8364	128512
for position, code in utf8.codes(text) do print(position, utf8.char(code)) end
-- expect: 1	a
-- expect: 2	ñ
-- expect: 4	€
-- expect: 7	😀
print(utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 5), utf8.offset(text, 5), utf8.offset(text, 6))
-- expect: 4	7	4	11	nil
print(text:gsub(utf8.charpattern, "<%0>"))
-- expect: <a><ñ><€><😀>	4
