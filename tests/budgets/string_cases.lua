-- Worst cases for string, utf8 and ember.json.
local kinds = require "kinds"
local charged, flat, runaway = kinds.charged, kinds.flat, kinds.runaway
local TEXT = "local s = text()"
local PATTERN = "local s = text():sub(1, 200000)" -- Compiling a megabyte would take the whole budget.
local JSON = "local json = require 'ember.json' "

local cases = {
  ["string.byte"] = charged(TEXT, "s:byte(1, 500000)"),
  ["string.char"] = charged("local t = list(50000, 65)", "string.char(table.unpack(t))"),
  ["string.dump"] = charged("local f = load(('x = 1 '):rep(20000))", "string.dump(f, true)"),
  ["string.dump small"] = flat("local f = load('return function() end --' .. text())()", "string.dump(f)"),
  ["string.find"] = runaway("", "('a'):rep(300):find(('a-'):rep(12) .. 'b')"),
  ["string.find plain"] = charged(TEXT .. " local p = s:sub(1, 500) .. 'y' .. s:sub(1, 500)", "s:find(p, 1, true)"),
  ["string.find long pattern"] = charged(PATTERN, "('y'):find(s)"),
  ["string.find new patterns"] = flat("local p = ('[a-z]'):rep(200)", "('a'):find(p .. pass)"),
  ["string.find set"] = runaway(TEXT, "while true do s:find('[' .. text('y') .. ']') end"),
  ["string.find many items"] = runaway("local p = ('.'):rep(3000)", "while true do ('a'):find(p) end"),
  ["string.find balance"] = runaway("", "text('('):find('%b()')"),
  ["string.find frontier"] = charged(TEXT, "s:find('%f[y]')"),
  ["string.find back reference"] = runaway(TEXT, "s:find('(.*)%1y')"),
  ["string.format"] = charged(TEXT, "('%s%s'):format(s, s)"),
  ["string.format quoted"] = charged("local s = text('\\1')", "('%q'):format(s)"),
  ["string.format digits"] = flat("", "('%99.99f'):format(1e308)"),
  ["string.format tiny"] = flat("", "('%.99e %a %.99g'):format(3e-308, 0.1, 3e-308)"),
  ["string.format precision"] = flat(TEXT, "('%.1s'):format(s)"),
  ["string.format percents"] = charged("local s = text('%%')", "s:format()"),
  ["string.gmatch"] = charged(TEXT, "for _ in s:gmatch('[yz]') do end"),
  ["string.gmatch unused"] = flat(PATTERN, "s:gmatch(s)"),
  ["string.gsub"] = charged("local s = ('x'):rep(50000)", "s:gsub('', '')"),
  ["string.gsub huge"] = runaway(TEXT, "s:gsub('.', s)"),
  ["string.gsub empty captures"] = runaway(TEXT, "s:gsub('(y?)', text('%1'))"),
  ["string.gsub native"] = charged("local s = ('x'):rep(20000)", "s:gsub('.', type)"),
  ["string.len"] = flat(TEXT, "s:len()"),
  ["string.lower"] = charged(TEXT, "s:lower()"),
  ["string.match"] = runaway(TEXT, "s:match('.*.*y')"),
  ["string.match captures"] = charged("local s, p = ('x'):rep(100000), ('('):rep(30) .. '.*' .. (')'):rep(30)", "s:match(p)"),
  ["string.pack"] = charged("local s = text(' ')", "s:pack()"),
  ["string.pack padding"] = runaway("", "string.pack('c2000000000', '')"),
  ["string.packsize"] = charged("local s = ('i'):rep(100000)", "s:packsize()"),
  ["string.rep"] = charged("", "('x'):rep(1000000)"),
  ["string.rep empty"] = flat("", "(''):rep(1 << 60, '')"),
  ["string.rep huge"] = runaway("", "('x'):rep(1e12)"),
  ["string.reverse"] = charged(TEXT, "s:reverse()"),
  ["string.sub"] = charged(TEXT, "s:sub(2)"),
  ["string.unpack"] = charged(TEXT .. " local f = ('b'):rep(50000)", "f:unpack(s)"),
  ["string.unpack unfinished"] = charged(TEXT, "pcall(string.unpack, 'z', s)"),
  ["string.upper"] = charged(TEXT, "s:upper()"),

  ["utf8.char"] = charged("local t = list()", "utf8.char(table.unpack(t))"),
  ["utf8.codepoint"] = charged(TEXT, "utf8.codepoint(s, 1, 500000)"),
  ["utf8.codes"] = charged("local s, step = text('\\x80'), utf8.codes('')", "pcall(step, s, 1)"),
  ["utf8.len"] = charged("local s = text('é')", "utf8.len(s)"),
  ["utf8.offset"] = charged(TEXT, "utf8.offset(s, #s)"),
  ["utf8.offset back"] = charged("local s = 'x' .. text('\\x80')", "utf8.offset(s, 0, #s)"),

  ["require ember.json"] = flat("", "package.searchers[1]('ember.json')()"),
  ["json.array"] = flat(JSON .. "local t = list()", "json.array(t)"),
  ["json.decode"] = charged(JSON .. "local s = '[' .. ('{},'):rep(20000) .. '1]'", "json.decode(s)"),
  ["json.decode blank"] = charged(JSON .. "local s = text(' ')", "pcall(json.decode, s)"),
  ["json.decode deep"] = flat(JSON .. "local s = text('[')", "pcall(json.decode, s)"),
  ["json.is_null"] = flat(JSON .. "local t = list()", "json.is_null(t, 1)"),
  ["json.encode"] = charged(JSON .. "local t = list(20000, 0.1)", "json.encode(t)"),
  ["json.encode shared"] = runaway(JSON .. "local t = {} for _ = 1, 60 do t = { t, t } end", "json.encode(t)"),
  ["json.encode escapes"] = charged(JSON .. "local s = ('\\1'):rep(100000)", "json.encode(s)"),
}

-- These lie so near halfway between two floats that rounding them takes long arithmetic.
for name, numeral in pairs {
  ["hard"] = "2.4703282292062327208e-324", 
  ["hard and long"] = "2.47032822920623272088284396434110686182529901307162382212792841250337753635104375e-324",
  ["too small"] = "2e-324", ["too large"] = "2e308",
} do
  cases["numeral " .. name] = flat(("local s = %q"):format(numeral), ("local _ = s + s "):rep(20))
  cases["numerals " .. name] = flat(("local s = %q"):format(numeral), "local _ = math.fmod(s, s), math.log(s, s)")
  cases["numerals loaded " .. name] = flat(("local s = 'return {' .. (%q):rep(1000, ',') .. '}'"):format(numeral), "load(s)")
  cases["numerals read " .. name] = flat(("local f = file_of((%q):rep(1000, ' '))"):format(numeral), "f:seek 'set' while f:read 'n' do end")
  cases["numerals decoded " .. name] = flat(
    ("local decode, s = require('ember.json').decode, '[' .. (%q):rep(1000, ',') .. ']'"):format(numeral), "pcall(decode, s)")
end

-- Arithmetic on strings reads them as numerals.
for event, operator in pairs { add = "+", sub = "-", mul = "*", div = "/", idiv = "//", mod = "%", pow = "^", unm = "+ -" } do
  cases["string.__" .. event] = charged("local s = text(' ') .. 1", "local _ = 1 " .. operator .. " s")
end

return cases
