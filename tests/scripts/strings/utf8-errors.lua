-- Overlong forms, surrogates and stray bytes are invalid; the lax flag lets large codes through.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(utf8.len("ab\xff"))
-- expect: nil	3
print(utf8.len("\xc0\x80"))
-- expect: nil	1
print(utf8.len("\u{D800}"), utf8.len("\u{D800}", 1, -1, true), utf8.codepoint("\u{7FFFFFFF}", 1, 1, true))
-- expect: nil	1	2147483647
try "utf8.codepoint('\\xe2\\x82')"
-- expect: test:1: invalid UTF-8 code
try "for _ in utf8.codes('a\\xff') do end"
-- expect: test:1: invalid UTF-8 code
try "utf8.offset('é', 1, 2)"
-- expect: test:1: initial position is a continuation byte
try "utf8.char(-1)"
-- expect: test:1: bad argument #1 to 'char' (value out of range)
try "utf8.len('abc', 5)"
-- expect: test:1: bad argument #2 to 'len' (initial position out of bounds)
