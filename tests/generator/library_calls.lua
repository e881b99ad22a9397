-- library_calls.lua SEED COUNT
--
-- Calls the string, utf8, table and math libraries with random arguments, well formed or not, and
-- prints each call with its outcome. Ember must print exactly what lua5.4 does.
math.randomseed(tonumber(arg[1]))
local random = math.random

local function pick(choices) return choices[random(#choices)] end

local function joined(most, choices)
  local pieces = {}
  for i = 1, random(0, most) do pieces[i] = pick(choices) end
  return table.concat(pieces)
end

local function shown(...)
  local values = table.pack(...)
  for i = 1, values.n do
    local value = values[i]
    if type(value) == "table" then
      values[i] = "{" .. shown(table.unpack(value, 0, 14)) .. "}"
    else
      values[i] = type(value) == "function" and "function" or ("%q"):format(value)
    end
  end
  return table.concat(values, " ")
end

local function try(library, name, ...)
  print(name, shown(...), shown(pcall(library[name], ...)), shown(...))
end

local SUBJECT = { "a", "a", "b", "ab", " ", "1", "(", ")", "]", "^", "-", "%", "\0", "\n", "Z", "\xFF" }
local PATTERN = {
  "a", "b", "ab", " ", ".", ".", "%a", "%d", "%s", "%S", "%W", "%p", "%%", "%(", "[ab]", "[^a]", "[a-z]",
  "[%a-]", "[]]", "[^]%d]", "[a-%]]", "*", "*", "+", "+", "-", "-", "?", "?", "(", ")", "()", "(.-)", "(a*)",
  "(%w+)", "(.?)", "%1", "%2", "%b()", "%baa", "%f[%a]", "%f[%z]", "%f[^a]", "^", "$", "\0", "[", "]", "%",
}
local REPLACEMENT = { "x", "-", "%0", "%1", "%1", "%2", "%%", "%" }
local INTEGERS = { 0, 1, -1, 7, 65, 127, -128, 255, 256, -40000, 1 << 31, 1 << 40, math.maxinteger, math.mininteger }
local FLOATS = { 0.0, -0.0, 0.5, 2.5, 0.125, 9.995, 1e5, 999999.5, 1e-5, 1e15, 1e100, 5e-324, math.pi, 1 / 0, -1 / 0 }
local LAYOUT = { "b", "B", "h", "i3", "I3", "j", "J", "i9", "I16", "f", "d", "<", ">", "!", "!2", "x", "Xi4", " ", "z", "s1", "c2" }
local CHARACTERS = { "a", "é", "€", "😀", "\u{D800}", "\u{7FFFFFFF}", "\x80", "\xC0\x80", "\xE2\x82", "\xFE" }

local function position() return random(8) == 1 and pick(INTEGERS) or random(-9, 9) end
local function maybe(make) if random(2) == 1 then return make() end end
local function float() return random(2) == 1 and pick(FLOATS) or (random() - 0.5) * 10.0 ^ random(-8, 18) end

local function list(most)
  local items = {}
  for i = 1, random(0, most) do items[i] = random(9) end
  return items
end

local function all_matches(...)
  local found = {}
  for first, second in string.gmatch(...) do found[#found + 1] = shown(first, second) end
  return table.concat(found, ",")
end

local families = {
  function()
    local subject, pattern = joined(10, SUBJECT), joined(6, PATTERN)
    try(string, "find", subject, pattern, maybe(position), random(8) == 1)
    try(string, "match", subject, pattern, maybe(position))
    try({ gmatch = all_matches }, "gmatch", subject, pattern, maybe(position))
    try(string, "gsub", subject, pattern, joined(3, REPLACEMENT), maybe(position))
    try(string, "gsub", subject, pattern, pick { { a = "A", b = false, [2] = 2.5 }, shown })
  end,
  function()
    local modifiers = joined(2, { "-", "+", " ", "#", "0" }) .. pick { "", "", "1", "8", "25" }
      .. pick { "", "", ".", ".0", ".1", ".2", ".3", ".14", ".40" }
    try(string, "format", "<%" .. modifiers .. pick { "d", "i", "u", "o", "x", "X", "c" } .. ">", pick(INTEGERS))
    try(string, "format", "%" .. modifiers .. pick { "f", "f", "e", "E", "g", "g", "G", "a" }, float())
    try(string, "format", "%" .. modifiers .. "s%%%q", joined(4, SUBJECT), joined(6, SUBJECT))
  end,
  function()
    local layout = joined(4, LAYOUT)
    try(string, "pack", layout, pick(INTEGERS), pick(INTEGERS), pick(INTEGERS))
    try(string, "packsize", layout)
    try(string, "unpack", layout, joined(30, { "\0", "\0", "\1", "\x7F", "\xFF" }), maybe(position))
  end,
  function()
    local text = joined(30, SUBJECT)
    try(string, pick { "sub", "byte" }, text, position(), maybe(position))
    try(string, pick { "upper", "lower", "reverse", "len" }, text)
    try(string, "rep", joined(3, SUBJECT), random(-1, 30), joined(2, SUBJECT))
  end,
  function()
    local text = joined(5, CHARACTERS)
    try(utf8, pick { "len", "codepoint" }, text, maybe(position), maybe(position), random(2) == 1)
    try(utf8, "offset", text, position(), maybe(position))
    try(utf8, "char", pick(INTEGERS), random(0, 1 << random(30)))
  end,
  function()
    try(table, "insert", list(8), position(), 0)
    try(table, "remove", list(8), maybe(position))
    try(table, "move", list(8), random(-1, 9), random(-1, 9), random(-1, 9), random(2) == 1 and list(8) or nil)
    try(table, "concat", list(8), ",", maybe(position), maybe(position))
  end,
  function()
    -- Even elements that the order cannot tell apart end up in the same places.
    try(table, "sort", list(14), pick { function(a, b) return a // 3 < b // 3 end, function(a, b) return a <= b end })
    try(table, "sort", list(14))
  end,
  function()
    local function number() return random(2) == 1 and pick(INTEGERS) or float() end
    try(math, pick { "abs", "ceil", "floor", "modf", "frexp", "tointeger", "type", "sqrt", "deg", "rad" }, number())
    try(math, pick { "fmod", "max", "min", "log", "atan", "pow", "ult", "random" }, number(), number())
  end,
}

for _ = 1, tonumber(arg[2]) do families[random(2) == 1 and 1 or random(#families)]() end
