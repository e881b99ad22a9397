-- Uses the module of sample.cpp, and prints what happens. Ember must print what lua5.4 does.
package.path, package.cpath = "./?.lua", "./?.so"
local sample, place = require "sample"
print(place)

local function show(...)
  local values = table.pack(...)
  for i = 1, values.n do
    local kind = type(values[i])
    values[i] = (kind == "table" or kind == "function") and kind or tostring(values[i]):gsub("0x%x+", "ADDRESS")
  end
  print(table.concat(values, " | "))
end

local function try(name, ...) show(name, pcall(function(...) return select(1, sample[name](...)) end, ...)) end
local function write_file(name, text) assert(io.open(name, "wb")):write(text):close() end

-- Arguments.
local thing, is_new = sample.thing()
show(is_new, select(2, sample.thing()), debug.getregistry().Thing == getmetatable(thing), getmetatable(thing).__name)
local appended = ("x"):rep(50)
for _ = 1, 3 do appended = appended .. "y" end
local _ = appended .. "shares its bytes"
local values = table.pack(nil, true, 3, 3.0, 2.5, "4", "0x10", "1.5", "first", "a\0b", appended, { 1, 2 }, thing,
  sample.light(), io.stdout, setmetatable({}, { __name = "Named", __len = function() return "2" end }),
  setmetatable({}, { __tostring = function() return 12 end, __len = function() return 1.5 end }),
  setmetatable({}, { __tostring = function() return {} end }))
for kind in ("integer number string optinteger optnumber optstring any table option udata testudata len tostring"):gmatch("%S+") do
  for i = 1, values.n do
    try("check", values[i], 1, kind)
    if kind ~= "tostring" then try("check", "other", values[i], -1, kind) end
  end
  if kind ~= "len" and kind ~= "tostring" then try("check", 2, kind) end
end
show(pcall(sample.check, {}, 1, "integer"))
show(pcall(function() return select(1, sample:check(1, "integer")) end))
show(pcall(function() return select(1, sample:check({}, 2, "integer")) end))
try("metafield", setmetatable({ 5 }, { field = "found", __ask = function(self) return self[1], 2 end }), "field")
try("metafield", setmetatable({}, setmetatable({}, { __index = { field = 1 } })), "field")
try("metafield", 1, "field")
show(debug.setuservalue(thing, "kept", 2) == thing, debug.setuservalue(thing, 1, 3), debug.getuservalue(thing, 2))
show(debug.getuservalue(thing, 3))

-- Errors.
try("fail", "text")
show(pcall(sample.fail, "no position"))
for level = 0, 3 do try("where", level) end
show(pcall(load(string.dump(function(fail) fail("stripped") end, true)), sample.fail))
local waiting = coroutine.create(function() local function inner() coroutine.yield() end inner() end)
coroutine.resume(waiting)
try("traceback", waiting, "message", 0)
try("traceback", waiting, nil, 1)
try("stack", 5000)
try("stack", 2000000)
try("stack", 2000000, "why")
try("version", 504, 0)
try("version", 503, 0)
try("version", 504, 1)

-- Buffers.
try("join")
try("join", "banana", 12, 1.5, "a\0b")
for _, size in ipairs { 100, 170, 1024, 5000, 300000 } do
  local joined = sample.join(("ab"):rep(size), function() collectgarbage() return sample.filled(size) end, "end")
  show(#joined, joined:sub(-30), select(2, joined:gsub("<a>", "")), sample.filled(size) == ("x"):rep(size))
end
try("join", ("x"):rep(5000), function() error("abandoned") end)
try("filled", 1, true)
try("replace", "a.b..c.", ".", "::")
try("replace", "aaa", "aa", "")

-- References.
local references = {}
for _, step in ipairs { "a", "b", "c", false, "d", 2, 5, -1, -2, "e", "f", "g", 1, "h" } do
  if type(step) == "number" then sample.release(references, step) else try("reference", references, step or nil) end
end
for i = 1, 7 do io.write(tostring(references[i]), " ") end

-- Modules.
local parent = { taken = 1 }
show(sample.subtable(parent, "taken") == parent.taken, select(2, sample.subtable(parent, "taken")))
local part = sample.require_part("part", false)
show(part.later, package.loaded.part == part, _G.part, part.upvalues())
show(sample.require_part("part", true) == part, _G.part == part)
show(debug.setupvalue(part.upvalues, 2, "changed"), debug.getupvalue(part.upvalues, 2))
show(debug.getregistry()._LOADED == package.loaded, debug.getregistry()._PRELOAD == package.preload)
show(require("sample.part").upvalues())
for _, name in ipairs { "sample-v2", "v1-sample", "renamed", "broken", "sample.missing", "broken.part", "absent.part" } do
  show(pcall(require, name))
end
for _, name in ipairs { "luaopen_sample", "missing", "*" } do show(package.loadlib("./sample.so", name)) end
show(package.loadlib("./absent.so", "*"))
show(package.loadlib("./sample.so", "luaopen_sample") == package.loadlib("./sample.so", "luaopen_sample"))

-- Loading.
write_file("first-line.lua", "\xEF\xBB\xBF#!lua\nreturn debug.getinfo(1).currentline, debug.getinfo(1).source")
write_file("dumped.lua", "#!lua\n" .. string.dump(load "return 'dumped'"))
write_file("wrong.lua", "\nx = = 1")
for _, name in ipairs { "first-line.lua", "dumped.lua", "wrong.lua", "absent.lua", ".", "" } do
  for _, mode in ipairs { "t", "b", false } do
    local chunk, status = sample.load("file", name, mode or nil)
    show(status, pcall(status == 0 and chunk or tostring, chunk))
  end
end
try("load", "file")
try("load", "string", "x =")
try("load", "buffer", "return --\0\n=", "t")
try("load", "buffer", "", "b")

-- Results.
try("file_result", 1, 2)
try("file_result", 0, 2)
try("file_result", 0, 13, "name")
for _, status in ipairs { 0, 256, 9 } do
  try("command_result", status, 0)
  try("command_result", status, 2)
end

-- Lua's files in C.
io.write("Lua, ")
show(sample.put(io.stdout, "C, "))
local file = io.open("shared", "w+")
file:write("Lua, ")
sample.put(file, "C")
show(file:seek("set"), file:read("a"), sample.close(file), io.type(file), pcall(sample.put, file, ""))
show(sample.close(io.popen("exit 3")))
show(sample.close(io.stdout))
show(io.type(io.stdout), pcall(sample.put, thing, ""))

-- C's files in Lua.
local own = sample.open("own", "w+")
show(io.type(own), own, own:write("one\n", 2, "\n") == own, own:setvbuf("no"), own:flush(), own:seek("set"))
show(own:read("l", "n"))
show(io.output(own) == own, io.write("three") == own, io.output() == own, io.close())
io.output(io.stdout)
show(io.type(own), own, pcall(own.read, own))
own = sample.open("own", "r")
io.input(own)
collectgarbage()
for line in io.lines() do show(line) end
show(own:close())
do local _ <close> = sample.open("own", "r") end
;(function() sample.open("own", "r") end)()
collectgarbage()
collectgarbage()
show(io.type(thing), pcall(io.close, thing))
