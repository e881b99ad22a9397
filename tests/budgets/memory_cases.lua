-- Worst cases for the memory that a process holds beyond what its budget counts, and for the time that
-- collections take. Each leaves what it can behind, in holes or in tables of the collector's own,
-- and then fills the budget with something else.
local runaway = require("kinds").runaway
local cases = {}

-- Fills most of what is left of the budget with what `make` gives, and keeps one in `every`.
local THIN = [[
  local keep = {}
  local function thin(every, make)
    local all = {}
    repeat
      all[#all + 1] = make()
    until collectgarbage "count" > 56 * 1024
    for index = 1, #all, every do keep[#keep + 1] = all[index] end
    all = nil
    collectgarbage()
  end
  local function strings(size) return function() return ("x"):rep(size) end end
  local function fill(make) while true do keep[#keep + 1] = make(#keep) end end
  local function suspended(action)
    return function() local resume = coroutine.wrap(function() action() coroutine.yield() end) resume() return resume end
  end
]]
for name, pass in pairs {
  ["small cells"] = "thin(20, strings(700)) thin(10, strings(1300)) fill(strings(2000))",
  ["small cells, then large"] = "thin(7, strings(2000)) fill(strings(1e6))",
  ["large cells"] = "thin(20, strings(3000)) thin(20, strings(70000)) thin(15, strings(15e5)) fill(strings(45e6))",
  ["large cells, then small"] = "thin(20, strings(70000)) fill(strings(2000))",
  ["less than a page"] = "thin(3, strings(2400)) thin(2, strings(5000)) thin(2, strings(6000)) fill(strings(20000))",
  ["every size"] = "for size = 8, 20 do thin(12, strings(5 << size >> 1)) end fill(strings(3e6))",
  arrays = "local items = list(300) thin(10, function() return { table.unpack(items) } end)" ..
    " local t = {} for i = 1, 1 << 20 do t[i] = i end thin(10, strings(70000)) for i = 1, math.huge do t[i] = i end",
  buffers = "thin(10, strings(70000)) local s = text() thin(4, function() return table.concat { s, s } end)" ..
    " fill(function() return table.concat { s, s, s, s, s, s, s, s, s, s, s, s } end)",
  stacks = "thin(10, suspended(function() select('#', table.unpack({}, 1, 500)) end))" ..
    " thin(10, suspended(function() select('#', table.unpack({}, 1, 5000)) end)) fill(strings(1e6))",
  ["stacks in holes"] = "thin(50, strings(1e5)) fill(suspended(function() pcall(string.rep) pcall(deep, 8, error) end))",
  ["deep stacks in holes"] = "thin(50, strings(1e6)) fill(suspended(function() deep(2000, os.time) end))",
  code = "local source = 'return [[' .. ('x'):rep(1500) .. ']]' thin(3, function() return load(source) end)" ..
    " thin(3, strings(9000)) fill(strings(1e6))",
} do
  cases["holes from " .. name] = runaway(THIN, pass)
end

-- The collector's own lists grow with these.
for name, pass in pairs {
  ["a wide stack"] = "local t = {} for i = 1, 9e5 do t[i] = {} end local function f(...) t = nil fill(strings(1e6)) end f(table.unpack(t))",
  ["a wide weak table"] = "local t = setmetatable({}, { __mode = 'k' }) for i = 1, 9e5 do t[i] = {} end fill(strings(1e6))",
  ["many weak tables"] = "local mode = { __mode = 'kv' } fill(function() return setmetatable({}, mode) end)",
  ["many finalizers"] = "local mode = { __gc = type } fill(function() return setmetatable({}, mode) end)",
  ["many short strings"] = "thin(50, strings(1e5)) fill(function(count) return 'k' .. count end)",
} do
  cases["collecting " .. name] = runaway(THIN, pass)
end

-- Garbage lives just long enough to grow old, beside a heap that is slow to trace and leaves little
-- room, so that only full collections free any.
for name, live in pairs {
  tables = "local nodes = {} for i = 1, 1 << 19 do nodes[i] = { nodes[(i * 1664525 >> 3) % i], nodes[i - 1] } end keep.live = nodes",
  ephemerons = "local t, key = setmetatable({}, { __mode = 'k' }), {}" ..
    " for _ = 1, 520000 do local new = {} t[new] = key key = new end keep.live, keep.key = t, key",
} do
  for _, room in ipairs { 5, 7 } do
    cases[("churn beside %s in %d MB"):format(name, room)] = runaway(
      ("local keep, ring = {}, {} %s while collectgarbage 'count' < (64 - %d) * 1024 do keep[#keep + 1] = ('x'):rep(1e5) end"):format(live, room),
      ("for n = 1, math.huge do ring[n %% %d + 1] = coroutine.create(spin) end"):format((room - 4) * 700))
  end
end

return cases
