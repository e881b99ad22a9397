-- The Lua side of the sequences. `note` prints its arguments, and `activate` makes random C API calls.
-- Nothing here shows an address, a traversal's order or the length of a table with holes.
local note, activate = ...
local helpers = {}

local function closable(close) return setmetatable({}, { __close = close }) end
helpers.closables = {
  false,
  closable(function(_, problem) note("closed", problem) end),
  closable(function(_, problem) note("closed too", problem) end),
  closable(function() error("while closing") end),
  closable(function() note("closing", coroutine.isyieldable() and coroutine.yield("in __close")) end),
}

helpers.functions = {
  function(...) return ... end,
  function() end,
  function(value) error(value) end,
  function(...) return coroutine.yield(...) end,
  function(callee, ...) return callee(...) end,
  function(callee, ...)
    local first, second = callee(...)
    return second, first
  end,
  function(callee, ...) return pcall(callee, ...) end,
  function(callee, ...) return xpcall(callee, function(problem) return { problem } end, ...) end,
  function(callee, ...)
    local guard <close> = helpers.closables[2]
    return callee(...)
  end,
  function(callee, ...)
    local thread = coroutine.create(callee)
    note(coroutine.resume(thread, ...))
    note(coroutine.resume(thread, "again"))
    return thread, coroutine.status(thread)
  end,
  function(callee, ...)
    local object = { method = callee }
    return (object:method(...))
  end,
  function(callee)
    local total = 0
    for index = 1, 4 do total = total + select("#", callee(index)) end
    return total
  end,
  function(callee)
    for value in callee, "state" do return value end
  end,
  function(callee) return (("ab"):gsub(".", function(letter) callee(letter) end)) end,
  function(callee, value) return setmetatable({}, { __index = function(_, key) return (callee(key)) end })[value] end,
  pcall, error, type, rawequal, coroutine.yield,
}

helpers.handlers = {
  function(problem) return { problem } end,
  function(problem) note("handling", problem) end,
  function(problem) return debug.getinfo(2, "S").what, problem end,
}

local function with_events(handler_for)
  local metatable = {}
  for event in ("index newindex len call concat eq lt le unm bnot add sub mul mod pow div idiv band bor bxor shl shr"):gmatch "%a+" do
    metatable["__" .. event] = handler_for(event)
  end
  return metatable
end
helpers.every_event = with_events(function(event)
  return function(...) note(event, ...) return #event end
end)
helpers.metatables = {
  helpers.every_event,
  with_events(function() return activate end),
  { __index = { x = "inherited", 10 }, __newindex = {}, __name = "Named" },
  { __tostring = function() return "shown" end, __metatable = "guarded" },
}

function helpers.dumpable(first, second) return second, first, 1.5, "constant" end

function helpers.new_closure(first)
  local second = "second"
  return function() return first, second end
end

function helpers.with_locals(change, value, ...)
  local last = "last"
  change("changed")
  return value, last, ...
end

local function double(number)
  return 2 * number
end
local function double_by_tail_call(number)
  return double(number)
end
function helpers.hooked()
  local total = math.abs(-1)
  for index = 1, 2 do
    total = total + double_by_tail_call(index)
  end
  return total
end

helpers.new_file = io.tmpfile
function helpers.use_file(file)
  file:write(" and ", 1):seek "set"
  return io.type(file), file:read "a", file:close(), io.type(file)
end

return helpers
