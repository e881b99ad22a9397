-- Wrong statements are refused with Lua's messages.
local function refuse(source) print(select(2, load(source, "=test"))) end

refuse "x = = 1"
-- expect: test:1: unexpected symbol near '='
refuse "x"
-- expect: test:1: syntax error near <eof>
refuse "f() = 1"
-- expect: test:1: syntax error near '='
refuse "local 1"
-- expect: test:1: <name> expected near '1'
refuse "if x then"
-- expect: test:1: 'end' expected near <eof>
refuse "while x do\n\nlocal y"
-- expect: test:3: 'end' expected (to close 'while' at line 1) near <eof>
refuse "for i 1, 2 do end"
-- expect: test:1: '=' or 'in' expected near '1'
refuse "return 1 print(2)"
-- expect: test:1: <eof> expected near 'print'
refuse "t = { 1, 2"
-- expect: test:1: '}' expected near <eof>
refuse "f(1,\n2"
-- expect: test:2: ')' expected (to close '(' at line 1) near <eof>
refuse "function f(a, ..., b) end"
-- expect: test:1: ')' expected near ','
refuse "function f() return ... end"
-- expect: test:1: cannot use '...' outside a vararg function near '...'
refuse "a.b:c = 1"
-- expect: test:1: function arguments expected near '='
