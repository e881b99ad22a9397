-- Closures, varargs, metamethods, protected calls and coroutines.
local time, repeated = require "support.time", require "support.repeated"

local function adder(n) return function(x) return x + n end end
repeated("closure", 60000, function(i) return adder(i)(1) end)

repeated("closure with state", 40000, function(i)
  local count = i
  local function bump() count = count + 1 end
  bump()
  bump()
  return count
end)

local function count(...) return select("#", ...) end
local function forward(...) return count(0, ...) end
local function gather(...) return #{ ... } end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

repeated("varargs forwarded", 50000, function(i) return forward(i, 2, 3) end)
repeated("varargs to table", 40000, function(i) return gather(i, 2, 3, 4) end)
repeated("varargs by select", 20000, function(i) return sum(i, 2, 3, 4, 5) end)
repeated("type and assert", 60000, function(i) return assert(type(i) == "number" and i) end)

local meta = {}
local function box(value) return setmetatable({ value = value }, meta) end
function meta.__index(self, key) return self.value + #key end
function meta.__newindex(self, _, value) self.value = value end
function meta.__call(self, x) return self.value + x end
function meta.__add(a, b) return a.value + b.value end
function meta.__eq(a, b) return a.value == b.value end
function meta.__lt(a, b) return a.value < b.value end
function meta.__len(self) return self.value end
function meta.__concat(a, b) return a.value + #b end
function meta.__tostring() return "box" end
function meta.__close(self) self.value = self.value + 1 end

local one, two = box(1), box(2)
repeated("setmetatable", 50000, function(i) return getmetatable(box(i)) == meta and 1 or 0 end)
repeated("__index function", 80000, function() return one.missing end)
repeated("__newindex", 80000, function(i) two.missing = i return two.value end)
repeated("__call", 80000, function(i) return one(i) end)
repeated("__add", 80000, function() return one + two end)
repeated("__eq and __lt", 50000, function() return (one == two or one < two) and 1 or 0 end)
repeated("__len", 80000, function() return #one end)
repeated("__concat", 80000, function() return one .. "x" end)
repeated("__tostring", 50000, function() return #tostring(one) end)
repeated("__close", 60000, function() local held <close> = two return held.value end)

local heir = { answer = function() return 42 end }
for _ = 1, 5 do heir = setmetatable({}, { __index = heir }) end
repeated("__index chain", 60000, function() return heir:answer() end)

local function fail(problem) error(problem) end
repeated("pcall", 50000, function(i) return select(2, pcall(count, i)) end)
repeated("error object", 30000, function() return select(2, pcall(fail, one)).value end)
repeated("error message", 15000, function() return pcall(fail, "no") and 0 or 1 end)
repeated("error at run time", 10000, function() return pcall(sum, {}) and 0 or 1 end)
repeated("xpcall traceback", 1000, function() return xpcall(fail, debug.traceback, "no") and 0 or 1 end)

local function echo(x)
  while true do x = coroutine.yield(x) end
end

local thread = coroutine.create(echo)
repeated("coroutine.wrap", 60000, coroutine.wrap(echo))
repeated("coroutine.resume", 40000, function(i) return select(2, coroutine.resume(thread, i)) end)
repeated("coroutine.create", 15000, function(i) return coroutine.wrap(count)(i) end)

time("live coroutines", 10000, function(n)
  local threads, total = {}, 0
  for i = 1, n do
    threads[i] = coroutine.wrap(echo)
    threads[i](0)
  end
  for i = 1, n do total = total + threads[i](i) end
  return total
end)

local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
time("deep recursion", 15000, depth)
