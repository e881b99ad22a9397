-- library_calls.lua SEED COUNT
--
-- Calls every function of the standard library with random arguments, well formed or not, and prints
-- each call with its outcome. Ember must print exactly what lua5.4 does. It needs every permission,
-- an empty standard input, and a scratch folder that holds library_signatures.lua.
local known = dofile("library_signatures.lua")
math.randomseed(tonumber(arg[1]))
local random = math.random

local function pick(choices) return choices[random(#choices)] end

local function joined(most, choices)
  local pieces = {}
  for i = 1, random(0, most) do pieces[i] = pick(choices) end
  return table.concat(pieces)
end

local shown

local function shown_table(value, depth)
  if depth > 3 or value == _G or value == string then return "table" end
  local fields = {}
  for key, field in next, value do fields[#fields + 1] = shown(key, depth + 1) .. "=" .. shown(field, depth + 1) end
  table.sort(fields)
  return "{" .. table.concat(fields, " ") .. "}"
end

function shown(value, depth)
  local kind = io.type(value) or type(value)
  if kind == "table" then return shown_table(value, depth or 0) end
  if kind == "thread" then return coroutine.status(value) .. " thread" end
  if kind == "function" or type(value) == "userdata" then return kind end
  -- Ember shows serial numbers in place of addresses, and lua5.4 names math.atan by chance.
  return (("%q"):format(value):gsub("([:(] ?0x)%x%x%x%x%x%x%x%x+", "%1"):gsub("atan2", "atan"))
end

local function all_shown(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = shown(values[i]) end
  return table.concat(values, " ")
end

local function try(library, name, ...)
  print(name, all_shown(...), all_shown(pcall(library[name], ...)), all_shown(...))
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
  for first, second in string.gmatch(...) do found[#found + 1] = all_shown(first, second) end
  return table.concat(found, ",")
end

-- These go deep into the functions that have the most cases.
local families = {
  function()
    local subject, pattern = joined(10, SUBJECT), joined(6, PATTERN)
    try(string, "find", subject, pattern, maybe(position), random(8) == 1)
    try(string, "match", subject, pattern, maybe(position))
    try({ gmatch = all_matches }, "gmatch", subject, pattern, maybe(position))
    try(string, "gsub", subject, pattern, joined(3, REPLACEMENT), maybe(position))
    try(string, "gsub", subject, pattern, pick { { a = "A", b = false, [2] = 2.5 }, all_shown })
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

-- The rest goes wide: every function, as its signature says, called in every way.

local functions = {}
local function add_functions(prefix, library)
  for name, f in pairs(library) do
    if type(f) == "function" then functions[prefix .. name] = f end
  end
end
for name, library in pairs(package.loaded) do add_functions(name == "_G" and "" or name .. ".", library) end
add_functions("searchers.", package.searchers)
add_functions("file.", getmetatable(io.stdin).__index)
add_functions("file.", getmetatable(io.stdin))
add_functions("string.", getmetatable(""))
for name in pairs(functions) do assert(known.signatures[name], name .. " has no signature") end

local titles = {}
for title in pairs(known.signatures) do titles[#titles + 1] = title end
table.sort(titles)

-- How the function is called decides what an error calls it, and which position the error gets.
local WAYS = {
  "return f(...)",
  "local results = table.pack(f(...)) return table.unpack(results, 1, results.n)",
  "local named = f\nreturn select(1, named(...))",
  "local library = { field = f }\n\nreturn select(1, library.field(...))",
  "return select(1, pcall(f, ...))",
  "return coroutine.wrap(function(...) return select(1, f(...)) end)(...)",
  "return select(1, (...):method(select(2, ...)))",
}
for i, way in ipairs(WAYS) do WAYS[i] = assert(load("local f = ... return function(...) " .. way .. " end", "=way" .. i)) end

-- Strings and files inherit the function under test as `method`.
local inherited = {}
setmetatable(string, { __index = inherited })
setmetatable(getmetatable(io.stdin).__index, { __index = inherited })

local function arguments_for(signature)
  local arguments = { n = #signature }
  for i, make in ipairs(signature) do arguments[i] = make() end
  local change = random(6)
  if change == 1 then arguments.n = random(0, arguments.n) end
  if change <= 3 and not signature.exact then
    local position = random(arguments.n + 1)
    arguments[position], arguments.n = known.stray(), math.max(arguments.n, position)
  end
  return table.unpack(arguments, 1, arguments.n)
end

local function outcome(signature, succeeded, ...)
  -- In lua5.4 this one error has a status of its own, so coroutine.wrap adds no position to it.
  if not succeeded and ... == "way6:1: not enough memory" then return outcome(signature, false, "not enough memory") end
  if succeeded and signature.shown then return all_shown(pcall(signature.shown, ...)) end
  return all_shown(succeeded, ...)
end

local function call(title, ...)
  local signature, f = known.signatures[title], assert(functions[title:match("%S+")], title)
  if signature.unless and signature.unless(...) then return end
  local has_methods = type((...)) == "string" or io.type((...))
  local way = random(has_methods and #WAYS or #WAYS - 1)
  local before, seed = all_shown(...), random(0)
  local caller = WAYS[way](f)
  inherited.method = f
  local result
  if way == 5 then
    result = outcome(signature, caller(...))
  else
    result = outcome(signature, pcall(caller, ...))
  end
  print(title, way, before, result, all_shown(...))

  -- Undoes what the call may have changed.
  for _, argument in pairs { ... } do
    if io.type(argument) == "file" then argument:close() end
  end
  if title == "collectgarbage" then collectgarbage("incremental", 200, 100, 13) end
  io.input(io.stdin)
  io.output(io.stdout)
  package.loaded.module, package.loaded.preloaded = nil, nil
  math.randomseed(seed)
end

package.path, package.cpath = "./?.lua;./?/init.lua", "./?.so"
package.preload.preloaded = function(...) return table.concat({ ... }, " ") end

for pass = 1, tonumber(arg[2]) do
  families[random(2) == 1 and 1 or random(#families)]()
  local title = titles[pass % #titles + 1]
  call(title, arguments_for(known.signatures[title]))
end
