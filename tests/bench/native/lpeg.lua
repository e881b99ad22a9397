-- Parses Lua sources into tokens and JSON into tables with LPeg, and rewrites text through callbacks.
local lpeg = require "lpeg"
local P, R, S, V, C, Cc, Cf, Cg, Cs, Ct = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.C, lpeg.Cc, lpeg.Cf, lpeg.Cg, lpeg.Cs, lpeg.Ct
local rounds = tonumber(arg[1]) or 12

local sources = {}
for index, name in ipairs { "List", "Date", "array2d", "data", "lexer", "pretty", "stringx", "tablex", "utils", "xml" } do
  local file <close> = assert(io.open("/usr/share/lua/5.4/pl/" .. name .. ".lua"))
  sources[index] = file:read "a"
end
local source = table.concat(sources)

local space, letter, digit = S " \t\r\n" ^ 0, R("az", "AZ", "__"), R "09"
local function token(kind, pattern) return Ct(Cg(Cc(kind), "kind") * Cg(pattern, "text") * Cg(lpeg.Cp(), "stop")) end
local function quoted(mark) return mark * ("\\" * P(1) + (1 - S(mark .. "\n"))) ^ 0 * mark end
local lexer = Ct((space * (token("comment", "--" * (1 - P "\n") ^ 0) + token("name", letter * (letter + digit) ^ 0) +
  token("number", digit ^ 1) + token("string", quoted '"' + quoted "'") + token("symbol", P(1)))) ^ 0)

local text = '"' * C((1 - P '"') ^ 0) * '"' * space
local function list(item) return (item * ("," * space * item) ^ 0) ^ -1 end
local json = P {
  "value",
  value = text + ((digit + S ".-") ^ 1 / tonumber + "true" * Cc(true) + V "array" + V "object") * space,
  array = "[" * space * Ct(list(V "value")) * "]",
  object = "{" * space * Cf(Ct "" * list(Cg(text * ":" * space * V "value")), rawset) * "}",
}
local records = {}
for index = 1, 3000 do
  records[index] = ('{"id": %d, "name": "user %d", "active": true, "scores": [1.5, %d, 3]}'):format(index, index, index % 97)
end
local document = "[" .. table.concat(records, ", ") .. "]"

local renamed = 0
local renamer = Cs((letter ^ 1 / function(word)
  if #word > 6 then
    renamed = renamed + 1
    return word:sub(1, 3) .. #word
  end
end + 1) ^ 0)

local names, total, length = 0, 0, 0
for _ = 1, rounds do
  for _, each in ipairs(lexer:match(source)) do
    if each.kind == "name" then names = names + #each.text end
  end
  for _, record in ipairs(json:match(document)) do total = total + record.scores[2] end
  length = length + #renamer:match(source)
end
print(names, total, length, renamed)
