-- %s takes any value, and %q writes what load reads back.
local named = setmetatable({}, { __tostring = function() return "named" end })
print(("%s|%5s|%-5s|%.2s|%5.1s|%s|%s|%s"):format("a", "b", "c", "def", "gh", nil, 1.0, named))
-- expect: a|    b|c    |de|    g|nil|1.0|named
print((("%q"):format('a"b\\c\nd\r\0e\0001\200'):gsub("[\n\200]", "~")))
-- expect: "a\"b\\c\~d\13\0e\0001~"
print(("%q %q %q %q %q %q %q"):format(1, math.mininteger, 0.5, math.huge, 0 / 0, nil, true))
-- expect: 1 0x8000000000000000 0x1p-1 1e9999 (0/0) nil true
print(#("%s"):format("a\0b"))
-- expect: 3
