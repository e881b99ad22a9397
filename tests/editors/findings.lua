-- Each line must get exactly the findings that its comment names.
local use = print

do -- Locals.
  local idle --> unused-variable
  local function never() end --> unused-variable
  local function lonely() return lonely() end --> unused-variable
  local ping, pong
  function ping() pong() end --> unused-variable
  function pong() ping() end --> unused-variable
  local filled = {} --> unused-variable
  filled.x = 1
  local shared = use()
  shared.x = 1
  local written --> unused-variable
  written = 1
  local _guard <close> = use()
  use(function(a, _b, _) end) --> unused-argument
  use(function(...) end) --> unused-argument
  for key, _ in pairs {} do use() end --> unused-loop-variable
  local object = use()
  function object:method() end --> unused-argument
end

do -- Values.
  local first = 1 --> unused-value
  first = 2
  use(first)
  first = 3 --> unused-value
  local either = 0 --> unused-value
  if use() then either = 1 else either = 2 end
  local maybe = 0
  if use() then maybe = 1 end
  use(either, maybe)
  local previous
  for index = 1, 2 do
    use(previous)
    previous = index
    local fresh
    use(fresh) --> unset-variable
    fresh = index
    use(fresh)
  end
  local blank --> unset-variable
  use(blank)
  local late
  use(function() return late end)
  late = 1
  local called
  use(function() called = true end)
  use(called)
  use(function() called = false end) --> unused-value
  local count = 0
  ::again::
  use(count)
  count = 1
  if use() then goto again end
  local list = {} --> unused-value
  list[1] = 1
  list = {}
  use(list)
end

do -- Hiding.
  local name = use()
  local name = use(name) --> redefined-variable
  use(name, function(name) return name end) --> shadowed-variable
  use(function(a) local a = a return a end) --> redefined-variable
  local _ = 1
  local _ = 2
end

do -- Statements.
  local a, b = 1, 2, 3 --> unbalanced-assignment
  use(a, b)
  a, b = 1 --> unbalanced-assignment
  use(a, b)
  a, b = use()
  use(not a == b, not a == not b) --> negated-operand
  use { x = 1, ["x"] = 2 } --> repeated-key
  use { "one", [1.0] = 2, ["1"] = 3 } --> repeated-key
  for index = #a, 1 do use(index) end --> reversed-loop
  for index = #a, 1, -1 do use(index) end
  while use() do break end --> unreachable-code
  repeat use() until true
  use(function()
    while true do use() end
    use() --> unreachable-code
    use()
  end)
  ::nowhere:: --> unused-label
end

do -- Globals.
  use(nowhere_defined) --> undefined-global
  leaked = 1 --> accidental-global
  use(leaked)
  tostring = nil --> read-only-write
  string.trim = use --> read-only-write
  use(string.trim, string.formt) --> undefined-field
  local text = string
  use(text.lenght) --> undefined-field
  use(math.pi.x) --> undefined-field
  package.path, package.loaded.x = "", io.stdout:write(arg[1], _VERSION:len())
  local G = _ENV or _G
  G.meant = 1
  rawset(G, "also_meant", 1)
  meant = use(meant, also_meant, G.anything)
  local _ENV = {}
  own = other
end

do -- Portable code.
  use(table.unpack or unpack, loadstring or load, math.mod or math.fmod)
  if ngx then ngx.say() end
  if type(bit) == "table" then use(bit.band) end
  local is_old = _VERSION == "Lua 5.1"
  if is_old then use(getfenv(1)) end
  if not setfenv then function setfenv() end end
  use(table.getn {}) --> undefined-field
  use(newproxy()) --> undefined-global
  local verbose = use()
  if verbos or verbose then use() end --> undefined-global
  use(verbose or defualt) --> undefined-global
end

do -- Comments.
  local a -- luacheck: ignore
  local b -- luacheck: ignore 21./b (a note, with a comma)
  local c -- luacheck: ignore unused-variable
  local d --[[ luacheck: ignore ]] --> unused-variable
  local e = "-- luacheck: ignore" --> unused-variable
  -- luacheck: push globals host, no unused args
  host = function(argument) end
  -- luacheck: pop
  use(function(argument) end) --> unused-argument
  use(function()
    -- luacheck: read globals engine
    engine.run()
    engine.speed = 1 --> read-only-write
  end)
  engine.run() --> undefined-global
  ---@diagnostic disable-next-line: unused-local, lowercase-global
  local f; one = 1
  local g ---@diagnostic disable-line
  ---@diagnostic disable: undefined-global
  use(unknown)
  ---@diagnostic enable: undefined-global
  use(unknown) --> undefined-global
  -- luacheck: nonsense (--> bad-setting)
end
