-- What is decoded encodes as it was written.
local json = require "ember.json"
local function again(text) print(json.encode(json.decode(text))) end

again '{ "z": [], "a": {}, "m": null, "list": [null, [], [{}], null] }'
-- expect: {"z":[],"a":{},"m":null,"list":[null,[],[{}],null]}
again '[9223372036854775807, -9223372036854775808, 9007199254740993, 1.0, -0.0, 0.1, 1e2]'
-- expect: [9223372036854775807,-9223372036854775808,9007199254740993,1.0,-0.0,0.1,100.0]
again '[52.22485, 0e309, -0, 1e-400, 5e-324, 1e23, 1e15, 0.0001, 2.2250738585072011e-308, 18446744073709551615]'
-- expect: [52.22485,0.0,0,0.0,5e-324,1e+23,1000000000000000.0,0.0001,2.225073858507201e-308,1.8446744073709552e+19]
again [["\u0000\n\"\\\/\u00e9\ud83d\ude00"]]
-- expect: "\u0000\n\"\\/é😀"
again '{"1": true, "": false, "__gc": 0, "1": 2}'
-- expect: {"1":2,"":false,"__gc":0}
again '\xEF\xBB\xBF 7\r\n'
-- expect: 7

print(json.decode "null" == json.null, json.encode(nil), math.type(json.decode "9223372036854775808"))
-- expect: true	null	float

local emptied = json.decode "[1]"
table.remove(emptied)
print(json.encode { emptied, json.array(), {} })
-- expect: [[],[],{}]

-- Many keys make a dictionary, which keeps their order too.
local members = {}
for i = 200, 1, -1 do members[#members + 1] = ('"key%d%s":%d'):format(i, ("!"):rep(i % 50), i) end
local wide = "{" .. table.concat(members, ",") .. "}"
local deep = ("["):rep(1000) .. ("]"):rep(1000)
print(json.encode(json.decode(wide)) == wide, json.encode(json.decode(deep)) == deep)
-- expect: true	true

math.randomseed(1)
local changed = 0
for _ = 1, 2000 do
  local number = string.unpack("d", string.pack("j", math.random(0)))
  if math.abs(number) < math.huge and json.decode(json.encode(number)) ~= number then changed = changed + 1 end
end
print(changed)
-- expect: 0

-- One digit fewer never reads back, and long numerals round as Lua's do.
local too_long, misread = 0, 0
for _ = 1, 2000 do
  local number = math.random(1e9) / 10 ^ math.random(0, 12) / math.random(3)
  local digits = #json.encode(number):match("[%d.]+"):gsub("%.", ""):match("^0*(.-)0*$")
  if digits > 1 and tonumber(("%." .. digits - 1 .. "g"):format(number)) == number then too_long = too_long + 1 end
  local numeral = ("%d.%d%de%d"):format(math.random(9), math.random(1e18), math.random(1e18), math.random(-320, 300))
  if json.decode(numeral) ~= tonumber(numeral) then misread = misread + 1 end
end
print(too_long, misread)
-- expect: 0	0

-- The parser takes a string with escapes in pieces.
local long = {}
for i = 1, 3 do long[("k\n"):rep(3000 + i)] = ("é\1😀\""):rep(2000 + i) end
print(json.encode(json.decode(json.encode(long))) == json.encode(long))
-- expect: true

print(json.is_null(json.decode '{"a": null}', "a"), json.is_null({ false }, 1), json.is_null({}, "a"))
-- expect: true	false	false

-- Every ASCII byte, at every place in a word.
local named = { ["\b"] = "\\b", ["\f"] = "\\f", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ['"'] = '\\"', ["\\"] = "\\\\" }
local wrong = 0
for code = 0, 127 do
  local byte = string.char(code)
  local spelling = named[byte] or code < 32 and ("\\u%04X"):format(code) or byte
  for length = 0, 40 do
    local padding = ("é"):rep(length // 2) .. ("x"):rep(length % 2)
    local text = padding .. byte .. padding .. byte:rep(length)
    local encoded = json.encode(text)
    if encoded ~= '"' .. padding .. spelling .. padding .. spelling:rep(length) .. '"' then wrong = wrong + 1 end
    if json.decode(encoded) ~= text then wrong = wrong + 1 end
  end
end
print(wrong) -- expect: 0
