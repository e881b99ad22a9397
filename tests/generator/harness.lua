-- The start of every batch of generated programs. run(seed, source) runs one in an environment of
-- its own, and prints all that it shows. A line that begins with `~` depends on what Lua leaves
-- open, so only Ember's engines must agree on it.
local lines, kept, effects, unspecified

local function describe_to(depth, value)
  local kind = math.type(value) or type(value)
  if kind == "float" then
    return value ~= value and "nan" or ("%.17gf"):format(value)
  elseif kind == "table" then
    if depth == 4 then return "{...}" end
    depth = depth + 1
    local x, y, item = rawget(value, "x"), rawget(value, "y"), rawget(value, 1)
    return ("{%s %s %s %s}"):format(describe_to(depth, x), describe_to(depth, y), describe_to(depth, item),
      describe_to(depth, rawget(value, 3)))
  elseif kind == "function" then
    return kind
  end
  return tostring(value)
end

local function describe(value) return describe_to(0, value) end

local helpers = { describe = describe }

function helpers.show(...)
  if #lines >= 200 then return end
  local texts = { ... }
  for i = 1, select("#", ...) do texts[i] = describe(texts[i]) end
  lines[#lines + 1] = table.concat(texts, " ")
end

function helpers.nothing() end

function helpers.up_to(limit, i)
  if i < limit then return i + 1 end
end

-- Holds a closure, to be called when the scopes that it captured are long gone.
function helpers.keep(closure)
  kept[#kept % 8 + 1] = closure
end

local function record(n) effects = (effects * 31 + n) % 1000003 end

-- Folds a value into the program's last line: cheap enough for every pass of a loop.
function helpers.note(value)
  if math.type(value) == "integer" then
    record(value % 999983)
  elseif math.type(value) == "float" then
    record(value - value == 0 and math.floor(value % 4096 * 256) + 1 or 2)
  else
    record(type(value) == "string" and #value or value and 3 or 4)
  end
end

function helpers.guard(n)
  return setmetatable({}, { __close = function(_, problem) record(problem and -n or n) end })
end

function helpers.pause(n)
  if coroutine.isyieldable() then coroutine.yield(n) end
  return n
end

function helpers.finish(thread)
  while true do
    local ok, result = coroutine.resume(thread)
    if not ok then error(result, 0) end
    if coroutine.status(thread) == "dead" then return result end
    record(1)
  end
end

function helpers.classes()
  -- Never the object itself, even if its x is false: __add would call itself without end.
  local function x_of(value)
    if type(value) == "table" then return value.x end
    return value
  end
  local function class(default)
    local new = { x = default, y = 0.5 }
    new.__index = new
    function new:get() return self.x + default end
    function new:step(a, b) self.y = a return b end
    function new.__add(a, b) return x_of(a) + x_of(b) end
    function new.__unm(a) return helpers.pause(a.y) end
    function new.__len() return default end
    function new.__call(a, n) return a.x * n end
    function new.__concat(a, text) return a.y + #text end
    function new.__eq(a, b) return a.x == b.x end
    function new.__lt(a, b) return helpers.pause(a.x) < b.x end
    function new.__le(a, b) return a.y <= b.y end
    return new
  end
  local base, derived = class(1), class(2)
  derived.x, derived.step = nil, nil
  return base, setmetatable(derived, base), class(3)
end

-- Resumes a coroutine until it ends, and gives all that it returns.
function helpers.finish_all(thread, ...)
  local results = table.pack(coroutine.resume(thread, ...))
  while coroutine.status(thread) ~= "dead" do results = table.pack(coroutine.resume(thread, 1)) end
  if not results[1] then error(results[2], 0) end
  return table.unpack(results, 2, results.n)
end

-- A number for a value, which tells tables apart only from other kinds.
local function weigh(value)
  local kind = math.type(value) or type(value)
  if kind == "integer" then return value ~ value >> 29 end
  if kind == "float" then return value ~= value and 5 or string.unpack("j", string.pack("n", value)) // 3 + 11 end
  if kind ~= "string" then return value == true and 13 or value == false and 17 or #kind end
  local weight = 19
  for index = 1, #value do weight = weight * 31 + value:byte(index) end
  return weight
end
helpers.weigh = weigh

-- A number for what a value holds, whatever the order of its keys. The order is folded apart.
local function digest(value, depth)
  if depth == 0 or type(value) ~= "table" then return weigh(value) end
  if rawget(value, "observe") then return digest(rawget(value, "x"), 0) * 3 + digest(rawget(value, "y"), 0) end
  local total = getmetatable(value) and 23 or 29
  for key, field in next, value do
    local weight = weigh(key)
    unspecified = unspecified * 31 + weight
    total = total + (weight * 2 + 1) * (digest(field, depth - 1) * 0x9E3779B97F4A7C15 >> 7 | 1)
  end
  return total
end

-- Makes a function native, so that no caller inlines it. That keeps compiling quick.
local function out_of_line(callee)
  local resume = coroutine.wrap(function()
    while true do callee(coroutine.yield()) end
  end)
  resume()
  return resume
end

-- Folds values, and what they hold, into the program's last lines. Lua leaves the first one open.
helpers.observe = out_of_line(function(open, ...)
  unspecified = unspecified * 31 + open
  local values = { ... }
  for index = 1, select("#", ...) do record(digest(values[index], 2) % 999983) end
end)

-- Calls a function so that it is compiled by itself, with nothing known of its arguments.
local function results_of(succeeded, ...)
  if not succeeded then error(..., 0) end
  return ...
end
function helpers.apart(callee, ...) return results_of(pcall(callee, table.unpack({ ... }, 1, select("#", ...)))) end

-- A closure that gives the value of its previous call.
function helpers.cell(value)
  return function(new)
    local old = value
    value = new
    return old
  end
end

-- Adds and removes enough keys to turn a table into a dictionary.
function helpers.pad(target)
  for index = 1, 40 do rawset(target, "pad" .. index, index) end
  for index = 1, 40 do rawset(target, "pad" .. index, nil) end
  return target
end

-- A record with slots to spare, since Ember learns how large a constructor's tables grow.
function helpers.roomy() return { id = 1 } end
for _ = 1, 6 do
  local grown = helpers.roomy()
  grown.x, grown.y, grown.z, grown.w = 1, 2, 3, 4
end

function helpers.dictionary() return { id = 1, [true] = 2 } end

function helpers.are_integers(list)
  for index = 1, rawlen(list) do
    if math.type(list[index]) ~= "integer" then return false end
  end
  return true
end

-- For a list: its metamethods leave a trace, and keep it a sequence.
function helpers.counting_metatable()
  return {
    __index = function() record(5) end,
    __newindex = function(list, key, value) record(6) rawset(list, key, value) end,
    __len = function(list) record(7) return rawlen(list) end,
  }
end

-- Not `collectgarbage`, whose charge depends on the heap's size and so on what was compiled.
local function provoke_collection() return #string.rep(("x"):rep(1000), 1500) end

local function copy(from, to)
  for key, value in pairs(from) do to[key] = value end
  return to
end

local STANDARD_NAMES = [[assert coroutine error getmetatable ipairs next pairs pcall rawequal rawget rawlen rawset select
  setmetatable string table tonumber tostring type xpcall]]
for name in STANDARD_NAMES:gmatch("%S+") do helpers[name] = _G[name] end

local function run(seed, source)
  lines, kept, effects, unspecified = { "== " .. seed }, {}, 0, 0
  local environment = copy(helpers, { math = copy(math, {}), provoke_collection = provoke_collection })
  helpers.show(pcall(assert(load(source, "=program", "t", environment))))
  for _, closure in ipairs(kept) do helpers.show(pcall(closure)) end
  io.write(table.concat(lines, "\n"), "\n", effects, "\n~", unspecified, "\n")
end
