-- Bad JSON gets its line and column; a value that JSON cannot hold gets its path.
local json = require "ember.json"
local function decode(text) print((select(2, pcall(json.decode, text)):gsub("^invalid JSON at ", ""))) end
local function encode(value) print((select(2, pcall(json.encode, value)):gsub("^JSON cannot hold ", ""))) end

decode '{"é": 1\n "b": 2}' -- expect: line 2, column 2: expected ',' or '}'
decode '{"é" 1}' -- expect: line 1, column 6: expected ':' after the key
decode '[1, 2' -- expect: line 1, column 6: expected ',' or ']', but the text ends
decode "{'a': 1}" -- expect: line 1, column 2: expected a key in double quotes (JSON has no single quotes)
decode '// note\n1' -- expect: line 1, column 1: expected a value (JSON has no comments)
decode '{} {}' -- expect: line 1, column 4: expected nothing after the value
decode '1\0' -- expect: line 1, column 2: expected nothing after the value (this is a NUL byte)
decode '"a\nb"' -- expect: line 1, column 3: line break or control byte in a string
decode '"\\q"' -- expect: line 1, column 2: invalid escape
decode '"\\ud800"' -- expect: line 1, column 2: half of a surrogate pair
decode '["\\udc00"]' -- expect: line 1, column 3: half of a surrogate pair
decode '["\\u0"1", 2, 3, 4, 5, 6]' -- expect: line 1, column 3: expected four digits after \u
decode '"\\ud83d\\u0041"' -- expect: line 1, column 2: half of a surrogate pair
decode '["ab' -- expect: line 1, column 5: unfinished string, but the text ends
decode '[tru]' -- expect: line 1, column 2: expected a value
decode '[truest]' -- expect: line 1, column 6: expected ',' or ']'
decode '[1.]' -- expect: line 1, column 4: expected a digit
decode '[01]' -- expect: line 1, column 3: expected ',' or ']'
decode '{"a": [], }' -- expect: line 1, column 11: expected a key in double quotes (JSON has no trailing commas)
decode '\xEF\xBB\xBF[1 2]' -- expect: line 1, column 4: expected ',' or ']'
decode '"\xF0' -- expect: line 1, column 2: the text is not UTF-8
decode '[9e308]' -- expect: line 1, column 2: number too large
decode 'NaN' -- expect: line 1, column 1: expected a value (JSON has no NaN or Infinity)
decode(("["):rep(1e5)) -- expect: line 1, column 1001: nested more than 1000 levels deep

local loop = { name = "a", children = {} }
loop.children[1] = loop
encode(loop) -- expect: a table that contains itself, at ["children"][1]
encode { x = { 0 / 0 } } -- expect: NaN, at ["x"][1]
encode(-math.huge) -- expect: infinity
encode { "\xE2\x82" } -- expect: a string that is not UTF-8, at [1]
encode { 1, nil, 3 } -- expect: an array with gaps
encode { [2] = true } -- expect: an array with gaps
encode { 1, n = 1 } -- expect: a table with both items and named fields
encode { [true] = 1 } -- expect: a boolean as a key
encode { io.stdout } -- expect: a userdata, at [1]

local deep = {}
for _ = 1, 1000 do deep = { deep } end
print(select(2, pcall(json.encode, deep)):match("more than %d+ levels")) -- expect: more than 1000 levels

local shared = {}
print(json.encode { shared, shared }) -- expect: [{},{}]
