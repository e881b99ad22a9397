-- What each function of the standard library takes, for library_calls.lua.
--
-- A signature lists a maker for each parameter. Its options:
--   shown = f     what to print in place of the results, where they depend on the machine
--   exact = true  no argument is replaced by one of another type, since that could end the run,
--                 never end, or run a command
--   unless = f    leaves out a call with these arguments; only for a difference that the manual lists
local random = math.random

local function one_of(...)
  local choices = table.pack(...)
  return function()
    local choice = choices[random(choices.n)]
    if type(choice) == "function" then return choice() end
    return choice
  end
end

local function constant(value) return function() return value end end
local function optional(make) return one_of(make, make, nil) end
local function chunk(source) return function() return assert(load(source, "=sample"))() end end

local function types(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = type(values[i]) end
  return table.concat(values, " ")
end

local function write_file(name, text) assert(io.open(name, "w")):write(text):close() end

local small = function() return random(-3, 6) end
local integer = one_of(small, small, small, 255, 3.0, "2", " 0x10 ", math.maxinteger, math.mininteger)
local number = one_of(integer, 0.5, -2.5, 1e300, -0.0, 1 / 0, "1e2", 2 ^ 53)
local boolean = one_of(true, false)
local text = one_of("", "a", "hello world", "a\0b", "10", " 7 ", "1e1", "z z", "é€", "\xFF", 12, 1.5)
local pattern = one_of("", "l+", "(o)(.)", "()", "%w*", "[", "%", "^h", "%1", "(", 1)
local layout = one_of("i2", "z", "s1", "<j", "c3", "d", "bb", "i17", "y", "!3i4", "X", "")
local list = chunk [[return ({ {}, { 1 }, { 3, 1, 2 }, { "b", "a", "c" }, { 1, "a" }, { {}, {} }, { 1.5, true } })[math.random(7)] ]]
local record = chunk [[return ({ { key = 1 }, { [2.5] = "half" }, { [true] = false } })[math.random(3)] ]]
local object = chunk [[
  local function fail() error("from a metamethod") end
  local metatables = {
    { __name = "Named" }, { __name = 1 }, { __metatable = "locked" }, { __tostring = function() return "text" end },
    { __tostring = function() return {} end }, { __tostring = fail }, { __len = function() return 2 end },
    { __len = function() return "two" end }, { __index = function(_, key) return key == 1 and "one" or nil end },
    { __index = fail, __newindex = fail, __len = fail }, { __call = function(_, ...) return ... end },
    { __pairs = function() return 1, 2, 3, 4 end }, { __lt = function() return true end },
    { __add = function() return "added" end },
  }
  return setmetatable({}, metatables[math.random(#metatables)])]]
local any_table = one_of(list, list, record, object)
local closure = chunk [[
  local first, second = 1, "two"
  local functions = {
    function(...) return ... end, function(a, b) return first, second, a, b end, function() error("failed") end,
    function() error({}) end, function() error("higher", 2) end, function(a, b) return a > b end,
    function(...) return coroutine.yield(...) end, function() end,
  }
  return functions[math.random(#functions)] ]]
local any_function = one_of(closure, closure, constant(select), constant(error), constant(math.abs))
local thread = chunk [[
  local kind = math.random(5)
  local thread = coroutine.create(function(first, ...)
    local closing <close> = setmetatable({}, { __close = function() if kind == 5 then error("in close") end end })
    if kind == 3 then return first end
    if kind == 4 then error("died") end
    return coroutine.yield(first, ...)
  end)
  if kind > 1 then coroutine.resume(thread, "first", "more") end
  return thread]]

-- Each use of a file's name finds the folder as it was at the start.
local function path()
  write_file("data", "first\n12 0x1F -3.5e1 1e\n\nlast")
  write_file("module.lua", "#!lua\nreturn 'loaded', ...")
  write_file("broken.lua", "x = = 1")
  write_file("failing.lua", "error('in a file')")
  for _, name in ipairs { "new", "a", "10", "12", "1.5", "0", "-1", "2.5" } do os.remove(name) end
  return one_of("data", "data", "module.lua", "broken.lua", "failing.lua", "new", "missing/file", "data/", "")()
end
local mode = one_of("r", "w", "a", "r+", "w+", "a+", "rb", "r+b", "rb+", "x", "", "rw")
local function file()
  path()
  local opened = assert(io.open("data", one_of("r", "r", "r+", "w", "a+")()))
  if random(6) == 1 then opened:close() end
  return opened
end
local format = one_of("n", "l", "L", "a", "*l", "all", "x", "", 0, 3, 100, 2.0, 2.5)
local command = one_of("exit 0", "exit 3", "kill -TERM $$", ":", true, record)
local module = one_of("module", "broken", "failing", "missing", "a.b", "string", "preloaded", "", 12)
local function reader()
  local pieces = one_of({ "return ", "1", 2 }, { "x", {} }, { "", "x" }, { false })()
  return function() return table.remove(pieces, 1) end
end
local source = one_of("return 1", "x =", "return ...", "goto a", "\27Lua", "error('x')", "", 7, reader, constant(error), record, nil)
local date = chunk [[
  local fields = { year = 2020, month = 14, day = -3, hour = 25, min = "7", sec = 2.0, isdst = false }
  local names, values = { "year", "month", "day", "hour", "min", "sec", "none" }, { 1.5, "x", 1 << 40, -(1 << 40), true }
  local name = names[math.random(#names)]
  fields[name] = values[math.random(#values + 2)]
  return fields]]
local moment = one_of(0, 1e9, 86400 * 365, -1, 1 << 60, "5", 1.5)
local level = one_of(0, 1, 1, 50, -1)
local value = one_of(nil, boolean, number, text, any_table, any_function, thread, file)
local stray = one_of(nil, true, false, 0, -1, 2.5, "a", "", "10", any_table, closure, thread, file)

-- Calls an iterator a few times.
local function iterated(step, state, control, closing)
  if type(step) ~= "function" then return step, state, control, closing end
  local passes = { types(state, control, closing) }
  for _ = 1, 4 do
    local results = table.pack(pcall(step, state, control))
    passes[#passes + 1], control = results, results[2]
    if not results[1] or control == nil then break end
  end
  return table.unpack(passes)
end

local function called(f, ...)
  if type(f) ~= "function" then return f, ... end
  return pcall(f, "argument")
end

local function closed(handle, ...)
  if io.type(handle) ~= "file" then return handle, ... end
  return handle:close()
end

-- A traceback goes on into the generator, whose deeper frames are not the subject.
local function first_frames(message, ...)
  if type(message) ~= "string" then return message, ... end
  return message:match("^.-traceback:\n?[^\n]*") or message, ...
end

local signatures = {
  assert = { value, value, value },
  collectgarbage = {
    one_of("collect", "count", "step", "isrunning", "restart", "incremental", "generational", "bad"),
    shown = types,
  },
  dofile = { path },
  error = { value, optional(one_of(0, 1, 2, 50, -1)) },
  getmetatable = { value, shown = types },
  ipairs = { any_table, shown = iterated },
  load = {
    source, optional(one_of("=name", "@file", "two\nlines", true)), optional(one_of("t", "b", "bt", "", true)),
    optional(record), exact = true, shown = called,
    unless = function(text, _, mode) return text == "\27Lua" and mode ~= "t" end,
  },
  loadfile = { path, optional(one_of("t", "b", "bt")), optional(record), shown = called },
  next = { one_of(list, record), optional(one_of(1, "key", "absent", 1.0)) },
  pairs = { any_table, shown = iterated },
  pcall = { any_function, value, value },
  print = { one_of(nil, boolean, number, text), text, exact = true },
  rawequal = { value, value },
  rawget = { any_table, value },
  rawlen = { one_of(any_table, text) },
  rawset = { record, one_of(value, 0 / 0), text },
  require = { function() path() return module() end },
  select = { one_of("#", "#x", integer), value, value },
  setmetatable = { any_table, optional(record) },
  tonumber = { one_of(text, "ff", "-z", "1 1", "0x.8p1", "inf", value), optional(one_of(2, 10, 16, 36, 37, 1)) },
  tostring = { value },
  type = { value },
  warn = { one_of(text, "@on", "@off", "@other"), text },
  xpcall = { any_function, any_function, value },

  ["coroutine.close"] = { one_of(thread, coroutine.running) },
  ["coroutine.create"] = { any_function },
  ["coroutine.isyieldable"] = { optional(thread) },
  ["coroutine.resume"] = { one_of(thread, coroutine.running), value },
  ["coroutine.running"] = {},
  ["coroutine.status"] = { one_of(thread, coroutine.running) },
  ["coroutine.wrap"] = { any_function, shown = called },
  ["coroutine.yield"] = { value },

  ["debug.debug"] = {},
  ["debug.gethook"] = { optional(thread) },
  ["debug.getinfo"] = { one_of(level, any_function), one_of("S", "l", "n", "u", "t", "r", "f", "Slnut", "x", ">", "") },
  ["debug.getinfo thread"] = { thread, level, one_of("S", "l", "n", "u", "t", "Slnut") },
  ["debug.getlocal"] = { one_of(closure, 50, -1), one_of(0, 1, 2, 3), exact = true },
  ["debug.getlocal thread"] = { thread, one_of(1, 50, "x"), one_of(-3, -1, 0, 1, 2, 100, 1.5), exact = true },
  ["debug.getmetatable"] = { value, shown = types },
  ["debug.getregistry"] = { shown = function(registry) return registry[2] == _G, registry._LOADED == package.loaded end },
  ["debug.getupvalue"] = { any_function, small, shown = function(...) return (...), types(...) end },
  ["debug.getuservalue"] = { value, optional(small) },
  ["debug.setcstacklimit"] = { integer },
  ["debug.sethook"] = { thread, optional(closure), one_of("c", "r", "l", "crl", ""), optional(small), unless = function(first) return type(first) ~= "thread" end },
  ["debug.setlocal"] = { thread, one_of(1, 50, "x"), one_of(-3, -1, 0, 1, 100, 1.5), value, exact = true },
  ["debug.setmetatable"] = { any_table, one_of(nil, record, 1), exact = true },
  ["debug.setupvalue"] = { closure, small, value },
  ["debug.setuservalue"] = { file, value, optional(small) },
  ["debug.traceback"] = { optional(one_of(text, record)), optional(level), shown = first_frames },
  ["debug.traceback thread"] = { thread, optional(text), optional(level), exact = true },
  ["debug.upvalueid"] = { any_function, small },
  ["debug.upvaluejoin"] = { any_function, small, any_function, small },

  ["io.close"] = { one_of(file, constant(io.stdout)) },
  ["io.flush"] = {},
  ["io.input"] = { optional(one_of(path, file)) },
  ["io.lines"] = { optional(path), format, format, shown = iterated },
  ["io.open"] = { path, optional(mode), shown = closed },
  ["io.output"] = { optional(one_of(path, file)) },
  ["io.popen"] = { command, optional(mode), exact = true, shown = closed },
  ["io.read"] = { format, format },
  ["io.tmpfile"] = { shown = closed },
  ["io.type"] = { value },
  ["io.write"] = { text, number },
  ["file.close"] = { one_of(file, constant(io.stderr)) },
  ["file.flush"] = { file },
  ["file.lines"] = { file, format, format, shown = iterated },
  ["file.read"] = { file, format, format, format },
  ["file.seek"] = { file, optional(one_of("set", "cur", "end", "bad")), optional(one_of(small, 100, "1", 1.5)) },
  ["file.setvbuf"] = { file, one_of("no", "full", "line", "bad"), optional(one_of(0, 1024)) },
  ["file.write"] = { file, text, number },
  ["file.__close"] = { file },
  ["file.__gc"] = { file },
  ["file.__tostring"] = { file },

  ["math.ldexp"] = { number, integer },
  ["math.random"] = { integer, integer },
  ["math.randomseed"] = { number, optional(integer), shown = types },
  ["math.ult"] = { integer, integer },

  ["os.clock"] = { shown = types },
  ["os.date"] = { one_of("!*t", "*t", "*tx", "!%c", "%Y-%m-%d %H:%M:%S", "%Ey %Od %%", "%Ez", "%", "%q", "a\0%j", ""), moment, unless = function(_, time) return time == nil end },
  ["os.difftime"] = { moment, moment },
  ["os.execute"] = { optional(command), exact = true },
  ["os.exit"] = { one_of("x", 1.5, record, closure), exact = true, unless = function(status) return status == nil end },
  ["os.getenv"] = { one_of("LC_ALL", "MISSING_VARIABLE", "") },
  ["os.remove"] = { path },
  ["os.rename"] = { path, path },
  ["os.setlocale"] = { optional(one_of("C", "POSIX", "", "no such")), optional(one_of("all", "time", "numeric", "bad")) },
  ["os.time"] = { date, unless = function(fields) return fields == nil end },
  ["os.tmpname"] = { shown = os.remove },

  ["package.loadlib"] = { one_of("./missing.so", "./data"), one_of("*", "luaopen_x"), exact = true },
  ["package.searchpath"] = { module, one_of("?.lua", "./?;?/?.lua", "", ";"), optional(one_of(".", "", "le")), optional(one_of("/", "-")) },

  ["string.byte"] = { text, optional(integer), optional(integer) },
  ["string.char"] = { integer, integer },
  ["string.dump"] = { any_function, optional(boolean), shown = types },
  ["string.find"] = { text, pattern, optional(integer), optional(boolean) },
  ["string.format"] = { one_of("%d", "%5s", "%q", "%.3f", "%c", "%x %s", "%i", "%a", "%", "%y", "%100d", "%#s", "%.s"), value, value },
  ["string.gmatch"] = { text, pattern, optional(integer), shown = iterated },
  ["string.gsub"] = { text, pattern, one_of(text, "%1%0", "%2", "%", any_table, closure), optional(integer) },
  ["string.match"] = { text, pattern, optional(integer) },
  ["string.pack"] = { layout, one_of(number, text), value },
  ["string.packsize"] = { layout },
  ["string.rep"] = { text, small, optional(text) },
  ["string.sub"] = { text, integer, optional(integer) },
  ["string.unpack"] = { layout, text, optional(integer) },

  ["table.concat"] = { any_table, optional(text), optional(small), optional(small) },
  ["table.insert"] = { any_table, small, text },
  ["table.move"] = { any_table, small, small, small, optional(any_table) },
  ["table.pack"] = { value, value },
  ["table.remove"] = { any_table, optional(integer) },
  ["table.sort"] = { any_table, optional(any_function) },
  ["table.unpack"] = { any_table, optional(integer), optional(integer) },

  ["utf8.char"] = { integer, integer },
  ["utf8.codepoint"] = { text, optional(integer), optional(integer), optional(boolean) },
  ["utf8.codes"] = { text, optional(boolean), shown = iterated },
  ["utf8.len"] = { text, optional(integer), optional(integer), optional(boolean) },
  ["utf8.offset"] = { text, integer, optional(integer) },
}

local function alike(prefix, names, signature)
  for name in names:gmatch("%S+") do signatures[prefix .. name] = signature end
end
alike("math.", "abs acos asin ceil cos cosh deg exp floor frexp log10 modf rad sin sinh sqrt tan tanh tointeger type", { number })
alike("math.", "atan atan2 fmod log pow", { number, optional(number) })
alike("math.", "max min", { number, number, number })
alike("string.", "len lower reverse upper", { text })
alike("string.", "__add __sub __mul __mod __pow __div __idiv __unm", { one_of(text, number), one_of(text, number, object) })
alike("searchers.", "1 2 3 4", { function() path() return module() end, shown = called })

return { signatures = signatures, stray = stray }
