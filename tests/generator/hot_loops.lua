-- hot_loops.lua SEED COUNT [NUMBER]
--
-- As hot_code.lua, for the loop optimiser: loops over typed arrays that may be one array, ranges that
-- may end outside them, numbers that become floats, and small objects that pass through branches and
-- loops and are sometimes kept.
local run_subjects = require "subjects"

local literals = {
  offset = { "0", "0", "0", "1", "1", "2", "3", "4", "5", "(-1)", "(-1)", "(-2)", "(-4)" },
  number = { "1", "2", "3", "0.5", "0.1", "(-1.5)", "7", "0" },
}

local variables = {
  array = { "a", "a", "b", "c" }, number = { "n", "m", "x" }, offset = { "by" }, point = { "p", "p", "q" },
}

local forms = {
  offset = { "OFFSET" },
  array = { "ARRAY", "ARRAY", "rows[1]", "rows[by % 2 + 1]", "state.list" },
  index = { "i", "i", "i", "i + OFFSET", "i + OFFSET", "i - 1", "2 * i", "20 - i", "(i + by) * 1", "3", "by" },
  item = { "ARRAY[INDEX]", "ARRAY[INDEX]", "ARRAY[INDEX]", "NUMBER", "(ITEM + ITEM)", "(ITEM - ITEM)", "(ITEM * ITEM)" },
  number = { "ITEM", "(NUMBER + NUMBER)", "(NUMBER * NUMBER)", "(NUMBER / 2)", "(NUMBER % 2.5)", "(-NUMBER % 3)", "i", "#ARRAY",
    "state.x", "state.y", "count", "POINT.x", "POINT.y", "(TEST and NUMBER or NUMBER)", "math.sqrt(math.abs(ITEM))",
    "(tonumber(odd) or 1)", "select('#', ...)", "(select(i % 3 + 1, ...) or 0)" },
  point = { "({ x = NUMBER, y = NUMBER })", "point(NUMBER, NUMBER)", "point(i, x)", "(POINT + POINT)", "shifted(POINT, NUMBER)",
    "(TEST and POINT or POINT)" },
  test = { "(i % 2 == 0)", "(i % 5 == 0)", "(i == 7)", "(i > 12)", "(by > 0)", "(NUMBER < NUMBER)", "rawequal(POINT, POINT)",
    "(type(odd) == 'table')" },
  range = { "6, 14", "6, 14", "6, last", "first, last", "14, 6, -1", "last, first, -1", "6, 14, 2", "1, #a", "0, 9" },
  loop = { "for i = RANGE do a[i] = ITEM end", "for i = RANGE do ARRAY[INDEX] = ITEM end", "for i = RANGE do STEP end",
    "for i = RANGE do STEP; STEP end", "for i = RANGE do STEP; STEP; STEP end", "for _ = 1, 3 do STEP; LOOP; STEP end",
    "do local i = first while i < last do STEP; STEP; i = i + 1 end end" },
  step = { "ARRAY[INDEX] = ITEM", "ARRAY[i] = ARRAY[i - 1] + ITEM", "ARRAY[INDEX] = NUMBER", "n = n + NUMBER", "m = NUMBER", "n, m = m, n",
    "if n % 2 == 0 then n = n / 2 else n = n + 3 end", "state.x = state.x + NUMBER", "other.x = NUMBER", "count = count + 1",
    "state.list = ARRAY", "a, b = b, a", "c[#c + 1] = NUMBER", "if TEST then c[#c] = nil end", "p = POINT", "p = p + q",
    "p = point(p.x + 1, p.y)", "q = p", "p, q = POINT, p", "p.x = NUMBER", "if TEST then kept = POINT end",
    "do local r = point(i, x) if TEST then kept = r end n = n + r.x end", "do local r = POINT n = n + r.x if TEST then p = r end end",
    "if TEST then STEP end", "if TEST then STEP else STEP end", "if TEST then break end", "if TEST then return POINT.x end",
    "if type(odd) == 'table' then n = n + odd.x end", "if TEST then outside(POINT) end", "do local y = state.y STEP; n = n + y end" },
}

local prelude = [[
local Point, kept, count = {}, { x = 0 }, 0
local function point(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point.__add(p, q) return point(p.x + q.x, p.y + q.y) end
local function shifted(p, by) if by > 1 then return point(p.x, by) end return point(by, p.y) end
local outside = coroutine.wrap(function(p) while true do kept = p p = coroutine.yield() end end)
local function filled(first, length, scale)
  local t = {} for i = first, length do t[i] = (i * 7 % 11) * scale end return t
end
local function digest(t) local sum = 0 for i = 0, #t do sum = sum * 0.75 + (t[i] or 9) end return sum end
]]

local function write_subject(number, writer)
  local pick, random = writer.pick, math.random
  local body, inputs = {}, {}
  for line = 1, random(2) do body[line] = writer.expand(pick(forms.loop), random(1, 3)) .. ";" end
  local scale = number % 3 == 0 and "3" or "0.25"
  for row = 1, 24 do
    local function usually(value, ...) return row > 16 and random(4) == 1 and pick { ... } or value end
    inputs[row] = ("function() local a = filled(%d, %s, %s) return a, %s, %s, %s, %s, %s, %s, 1, 2.5 end"):format(
      number % 2, usually("30", "12", "0"), usually(scale, "1", "0.5"), pick { "a", "filled(0, 30, " .. scale .. ")" },
      usually(random(-4, 4), 30, 0.5), usually(random(5, 7), -3, "math.maxinteger - 2", 5.0), usually(random(5, 15), 40, 2),
      usually(scale, "2", "1.5", "'3'"), pick { "{ x = 2 }", "5" })
  end
  return table.concat(body, "\n"), inputs, prelude .. [[
return function(a, b, by, first, last, x, odd, ...)
local c, i, n, m, p, q = filled(1, 30, x), 1, 0, 1, point(1, x), point(2, x)
local rows, state = { a, b }, { x = 1, y = x, list = b }
local other = by == 1 and state or { x = 1, y = x, list = b }
for _ = 1, 1 do BODY end
return n, m, p.x, p.y, q.x, p == q, kept == p, kept.x, count, state.x, digest(a), digest(b), digest(c) end]]
end

run_subjects({ literals = literals, variables = variables, forms = forms }, write_subject)
