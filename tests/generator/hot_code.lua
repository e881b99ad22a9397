-- hot_code.lua SEED COUNT [NUMBER]
--
-- Writes COUNT small functions, calls each until it is hot, and prints a digest of what each gave.
-- The arguments keep their types at first and then stray, and are mostly values at some edge. That
-- tries the JIT's shortcuts, which whole programs with ordinary values seldom strain. With NUMBER, it
-- prints that function and each of its results instead.
local run_subjects = require "subjects"

local literals = {
  integer = { "0", "1", "2", "3", "4", "7", "10", "63", "64", "100", "127", "128", "255", "256", "(-1)", "(-2)", "(-7)",
    "0x7fffffff", "0x80000000", "(1 << 52)", "(1 << 53 | 1)", "math.maxinteger", "math.mininteger" },
  index = { "0", "1", "1", "2", "2", "3", "3", "4", "5", "6", "(-1)", "(-3)", "9" },
  float = { "0.0", "(-0.0)", "0.5", "1.0", "2.0", "3.0", "0.1", "(-2.5)", "7.25", "1e15", "2^53", "2^63", "(-2^63)", "1e308",
    "5e-324", "math.huge", "(0/0)" },
  string = { '""', '"a"', '"b"', '"ab"', '"x"', '"y"', '"abcab"', '"\\200"', '"a\\255\\128\\0z"', '"10"', '"0x1p4"',
    '"abcdefghij"', '("long "):rep(9)', '("long "):rep(15)' },
  table = { "{}", "{ 1, 2, 3 }", "{ 0.5, 1.5, 2, 4 }", "{ [0] = 5, 6, 7 }", "{ x = 1, y = 2.5 }", "{ y = 1, x = 2, 3 }",
    '{ a = "b", b = "a", "ab" }', "{ [9] = 1, [-1] = 2, [0.5] = 3 }", "new(1, 2)", "new(0.5)", "own(3)", "proxy()",
    "{ x = 2, z = 1 }", "{ x = 0.5, y = 1, z = 2 }", "chained()", "list(1, 2)", "list()" },
  any = { "nil", "true", "false", "same", "type" },
}

-- A word in capitals stands for an expression of that type.
local forms = {
  integer = { "(INTEGER + INTEGER)", "(INTEGER - INTEGER)", "(INTEGER * INTEGER)", "(INTEGER // (INTEGER | 1))",
    "(INTEGER % (INTEGER | 1))", "(INTEGER % 7)", "(INTEGER // 10)", "(INTEGER & INTEGER)", "(INTEGER ~ INTEGER)",
    "(INTEGER << INDEX)", "(INTEGER >> INTEGER)", "(-INTEGER)", "(~INTEGER)", "#STRING", "#TABLE", "rawlen(TABLE)", "INDEX",
    "(STRING:byte(INDEX) or 0)", "(STRING .. '\\250'):byte()", "math.abs(INTEGER)", "math.max(INTEGER, INTEGER)",
    "(string.unpack('<i2', STRING .. '\\250\\251cdefgh', INDEX % 6 + 1))", "(string.unpack('>I4', '\\250bcd' .. STRING))",
    "math.floor(INDEX / 2)", "math.fmod(INTEGER, INDEX | 1)", "select('#', MANY)", "math.random(INDEX, 20)", "(TEST and INTEGER or INTEGER)" },
  index = { "(INTEGER % 5)", "(INDEX + 1)", "(#TABLE + 1)", "(INDEX - 1)" },
  float = { "(FLOAT + NUMBER)", "(NUMBER - FLOAT)", "(FLOAT * NUMBER)", "(NUMBER / NUMBER)", "(FLOAT % NUMBER)",
    "(NUMBER // FLOAT)", "(NUMBER ^ 2)", "(-FLOAT)", "(NUMBER / 4)", "math.sqrt(NUMBER)", "math.abs(FLOAT)", "math.random()",
    "math.fmod(NUMBER, FLOAT)", "math.atan(NUMBER)", "math.atan(NUMBER, NUMBER)", "math.pow(NUMBER, INDEX)", "math.tan(NUMBER)",
    "math.asin(NUMBER)", "math.acos(NUMBER)", "math.max(FLOAT, FLOAT)", "math.min(FLOAT, FLOAT)", "(2 ^ INDEX)",
    "(FLOAT * math.floor(FLOAT))", "(1 / math.ceil(FLOAT / 8))" },
  number = { "INTEGER", "INTEGER", "FLOAT", "FLOAT", "(NUMBER + NUMBER)", "(NUMBER * NUMBER)", "math.min(NUMBER, NUMBER)",
    "math.floor(INTEGER / 10)", "math.floor(NUMBER)", "math.ceil(NUMBER)", "(tonumber(ANY or 1) or 0)" },
  string = { "STRING:sub(INDEX, INDEX)", "STRING:sub(INDEX)", "(STRING .. INDEX)", "(STRING .. STRING):sub(-60)", "type(ANY)",
    "string.char(INTEGER & 255)", "STRING:upper()", "(STRING:match('%a+') or '')", "math.type(NUMBER)", "tostring(INTEGER)" },
  table = { "({ x = ANY, y = NUMBER })", "({ NUMBER, ANY })", "({ MANY })", "({ y = { x = ANY } }).y", "new(NUMBER, ANY)",
    "own(NUMBER)", "chained()", "list(NUMBER)", "(TEST and TABLE or TABLE)", "same(TABLE)" },
  test = { "(NUMBER < NUMBER)", "(NUMBER <= NUMBER)", "(INTEGER > INTEGER)", "(NUMBER == NUMBER)", "(ANY == ANY)", "(ANY ~= nil)",
    "(STRING < STRING)", "(STRING == STRING)", "(STRING:sub(INDEX, INDEX) == 'ab')", "(STRING:sub(INDEX) ~= 'abcab')",
    "((STRING .. '\\250'):byte() < INTEGER)", "(type(ANY) == 'number')", "(not ANY)", "(TEST and TEST)", "rawequal(TABLE, ANY)",
    "(TABLE == TABLE)", "(list(INDEX) ~= TABLE)",
    "(getmetatable(ANY) == Class)", "(next(TABLE) == nil)" },
  key = { "INDEX", "INDEX", "STRING", "(INDEX + 0.0)", "(ANY or 1)" },
  any = { "NUMBER", "NUMBER", "STRING", "TABLE", "TEST", "TABLE[KEY]", "TABLE[INDEX]", "TABLE.x", "TABLE.y", "TABLE.size",
    "field(TABLE, 'x')", "field(Base, 'y')", "field(Class, 'y')", "chained().y", "twice(same, ANY)",
    "steps[i % 2 + 1](ANY)", "steps[INTEGER % 6 + 1](ANY, NUMBER)", "pass(steps[INDEX % 3 + 1], ANY)", "twice(tostring, INDEX)",
    "rawget(TABLE, KEY)", "(ANY or ANY)", "(MANY)", "(function() return ANY end)()", "table.remove(TABLE)" },
  many = { "ANY", "same(ANY, ANY)", "pass(same, MANY)", "pass(type, ANY)", "pcall(same, ANY)", "select(2, 0, ANY, MANY)",
    "pcall(function() return ANY + 1 end)", "xpcall(function(x) return x + 1, ANY end, type, ANY)", "STRING:byte(INDEX, INDEX)",
    "string.unpack('>bxh<I4j', STRING .. '\\250\\251cdefghijklmn\\252p')", "load('return ...')(MANY)",
    "STRING:find('b')", "new(NUMBER, 1):sum()",
    "proxy()(ANY)", "table.unpack({ NUMBER, ANY or 1, STRING })", "table.unpack(TABLE, 1, 2)" },
}

local statements = {
  "i = INTEGER", "f = FLOAT", "n = NUMBER", "s = STRING", "t = TABLE", "v = ANY", "v, w = MANY", "i, n = INTEGER, i",
  "t[KEY] = ANY", "t[INDEX] = NUMBER", "t[#t + 1] = ANY", "t[#t] = nil", "t.x = ANY", "t.y, u.x = NUMBER, t.y", "u[KEY] = t[KEY]",
  "t[s] = (tonumber(t[s] or 0) or 0) + 1", "table.insert(t, ANY)", "rawset(u, KEY, ANY)", "kept = ANY", "w = kept",
  "if TEST then BLOCK end", "if TEST then BLOCK else BLOCK end", "if TEST then return MANY end",
  "for k = INDEX, INDEX do i = i + k BLOCK end", "for k = 3, 1, -1 do BLOCK n = n + k end", "for k = 0.5, 2 do f = f + k BLOCK end",
  "for k, x in ipairs(u) do w = x BLOCK if k > 5 then break end end", "for k, x in pairs(t) do v, w = k, x if TEST then break end end",
  "do local x = ANY local function get() return x end BLOCK w = get() end",
  "do local x = NUMBER local function add(y) x = x + y end add(NUMBER) BLOCK add(1) n = x end",
  "do local x = { x = ANY, y = NUMBER } BLOCK v = x.x if TEST then t = x end end",
  "do local x, y = table.unpack({ NUMBER, STRING, v or 1 }) v, w = y, x end",
  "do local step = coroutine.wrap(function(...) v, w = coroutine.yield(...) coroutine.yield(w, v) end) w = step(MANY) v, w = step(MANY) end",
  "for k, x in ipairs(list(NUMBER, ANY)) do v, w = k, x end", "Static.size = ANY", "List[INDEX] = TEST or nil",
  "do local x, y, z = STRING:byte(i % 4, i % 4 + 2) v, w = x, z or y end",
}

local variables = { integer = { "i" }, float = { "f" }, number = { "n" }, string = { "s" }, table = { "t", "u" }, any = { "v", "w" } }

local prelude = [[
local Class, Base, kept = { size = 3 }, { y = 8, [2] = 9 }, nil
Class.__index = Class
function Class:sum() return self.x + self.y end
local function new(x, y) return setmetatable({ x = x, y = y }, Class) end
local function own(x) return setmetatable({ x = x }, { __index = Base }) end
local function same(...) return ... end
local function pass(callee, value) return callee(value) end
local Proxy = {
  __index = function(_, key) return key == "x" and 4 or nil end,
  __newindex = function(_, _, value) kept = value end,
  __call = function(_, value) return value, 1 end,
}
local function proxy() return setmetatable({ y = 1 }, Proxy) end
local Static = setmetatable({ size = 2 }, { __index = function(t, key) return key == "y" and t.size or nil end })
local Chained = { __index = Static }
local function chained() return setmetatable({ x = 1 }, Chained) end
local List = { __eq = function(a, b) return a[1] == b[1] end }
List.__index = List
local function list(...) return setmetatable({ ... }, List) end
local function constant(value) return function() return value end end
local steps = { function(x) return x end, constant(1), function(x, y) kept = x return y end, constant "c", same, list }
local function field(object, key) return object[key] end
local outside = coroutine.wrap(function(x) while true do x = coroutine.yield(x) end end)
local function twice(callee, x) local y = outside(x) callee(x) return outside(y) end
]]

local function write_subject(number, writer)
  local pick, expand, random = writer.pick, writer.expand, math.random
  local body, inputs = {}, {}
  for line = 1, random(5) do body[line] = expand(pick(statements), random(2, 3)) .. ";" end
  for row = 1, 48 do
    local strays = row > 36 and random(3) == 1
    local function input(kind) return pick(literals[strays and pick { kind, "integer", "float", "string", "any" } or kind]) end
    inputs[row] = ("function() return %s, %s, %s, %s, %s, %s end"):format(input(pick { "integer", "index" }), input "float",
      input(number % 2 == 0 and "float" or "integer"), input "string",
      literals.table[(number + (row > 24 and random(3) or 0)) % #literals.table + 1], input(pick { "any", "index", "string" }))
  end
  return table.concat(body, "\n"), inputs, prelude .. [[
local u = { 1, 2, x = 3 }
return function(i, f, n, s, t, v) local w
BODY
return i, f, n, s, v, w, kept, #t, t.x, t[1], #u, u[2] end]]
end

run_subjects({ literals = literals, variables = variables, forms = forms, statements = statements }, write_subject)
