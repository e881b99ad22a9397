-- An instruction that has run many times treats metamethods as it did the first time.
local function each_time(work)
  local first = table.concat({ work() }, " ")
  for _ = 1, 40 do assert(table.concat({ work() }, " ") == first) end
  print(first)
end

local log
local meta = {
  __index = function(_, key) return "<" .. tostring(key) .. ">" end,
  __newindex = function(self, key, value) rawset(self, key, value * 2) end,
  __add = function(a, b) return type(a) .. "+" .. type(b) end,
  __concat = function(a, b) return type(a) .. ".." .. type(b) end,
  __unm = type,
  __len = function() return 7 end,
  __lt = function(a) return type(a) == "table" and 0 end,
  __eq = function() return "yes" end,
  __call = function(_, ...) return select("#", ...), ... end,
  __close = function(self, problem) log = log .. rawget(self, "name") .. tostring(problem) end,
}
local function new(name) return setmetatable({ name = name }, meta) end

each_time(function()
  local object, key = new("a"), "computed"
  object.x, object[key], object[1] = 1, 2, 3
  object.x, object[key] = object.x + 1, object[key] + 1
  return object.x, object[key], object[1], object.y, object[2], object[true]
end)
-- expect: 3 5 6 <y> <2> <true>

local function operate(a, b) return a + b, a .. b, -a, tostring(a < b), tostring(a == b) end
each_time(function() return operate(new(), new()) end)
-- expect: table+table table..table table true true
each_time(function() return operate(1, new()) end)
-- expect: number+table number..table -1 false false
each_time(function() return operate(1, 2.5) end)
-- expect: 3.5 12.5 -1 true false
each_time(function() return operate("10", "1") end)
-- expect: 11 101 -10 false false

local function through(callee, ...) return callee(...) end
each_time(function() return #new(), (new()(1)), through(new(), "a", "b") end)
-- expect: 7 1 2 a b

local function closing(...)
  local a <close> = new("a")
  do
    local b <close> = new("b")
    local c <close> = new("c")
  end
  local d <close> = new("d")
  if ... then return ... end
  return "none", log
end
each_time(function()
  log = ""
  return select(2, closing()), closing(1, 2), log
end)
-- expect: cnilbnil 1 cnilbnildnilanilcnilbnildnilanil
