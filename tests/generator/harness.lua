-- The start of every batch of generated programs. run(seed, source) runs one in an environment of
-- its own, and prints all that it shows.
local lines, kept, effects

local function describe(value)
  local kind = math.type(value) or type(value)
  if kind == "float" then
    return value ~= value and "nan" or ("%.17gf"):format(value)
  elseif kind == "table" then
    local x, y, item = rawget(value, "x"), rawget(value, "y"), rawget(value, 1)
    return "{" .. describe(x) .. " " .. describe(y) .. " " .. describe(item) .. " " .. describe(rawget(value, 3)) .. "}"
  elseif kind == "function" then
    return kind
  end
  return tostring(value)
end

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

-- Not `collectgarbage`, whose charge depends on the heap's size and so on what was compiled.
local function provoke_collection() return #string.rep(("x"):rep(1000), 1500) end

local function copy(from, to)
  for key, value in pairs(from) do to[key] = value end
  return to
end

for name in ("coroutine error ipairs pairs pcall rawequal rawset select setmetatable string table tonumber tostring type xpcall"):gmatch("%S+") do
  helpers[name] = _G[name]
end

local function run(seed, source)
  lines, kept, effects = { "== " .. seed }, {}, 0
  local environment = copy(helpers, { math = copy(math, {}), provoke_collection = provoke_collection })
  helpers.show(pcall(assert(load(source, "=program", "t", environment))))
  for _, closure in ipairs(kept) do helpers.show(pcall(closure)) end
  io.write(table.concat(lines, "\n"), "\n", effects, "\n")
end
