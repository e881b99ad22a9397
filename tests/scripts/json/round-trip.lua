-- What is decoded encodes as it was written.
local json = require "ember.json"
local function again(text) print(json.encode(json.decode(text))) end

again '{ "z": [], "a": {}, "m": null, "list": [null, [], [{}], null] }'
-- expect: {"z":[],"a":{},"m":null,"list":[null,[],[{}],null]}
again '[9223372036854775807, -9223372036854775808, 9007199254740993, 1.0, -0.0, 0.1, 1e2]'
-- expect: [9223372036854775807,-9223372036854775808,9007199254740993,1.0,-0.0,0.1,100.0]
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
