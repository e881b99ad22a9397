-- Malformed tokens are refused with Lua's messages.
local function refuse(source) print(select(2, load(source, "=test"))) end

refuse [[x = "open]]
-- expect: test:1: unfinished string near <eof>
refuse 'x = "broken\nline"'
-- expect: test:1: unfinished string near '"broken'
refuse [[x = "\q"]]
-- expect: test:1: invalid escape sequence near '"\q'
refuse [[x = "\xZ1"]]
-- expect: test:1: hexadecimal digit expected near '"\xZ'
refuse [[x = "\256"]]
-- expect: test:1: decimal escape too large near '"\256"'
refuse [[x = "\u{80000000}"]]
-- expect: test:1: UTF-8 value too large near '"\u{80000000'
refuse "x = 3x"
-- expect: test:1: malformed number near '3x'
refuse "x = 1e+"
-- expect: test:1: malformed number near '1e+'
refuse "x = 0x"
-- expect: test:1: malformed number near '0x'
refuse "x = [==[ never closed ]]"
-- expect: test:1: unfinished long string (starting at line 1) near <eof>
refuse "--[[ never closed"
-- expect: test:1: unfinished long comment (starting at line 1) near <eof>
refuse "x = [=oops"
-- expect: test:1: invalid long string delimiter near '[='
