-- Whatever a library function is given, it returns or raises an error. The choices are seeded.
-- flags: --allow-debug --seed 1
local left_out = { [os.exit] = 1, [print] = 1, [warn] = 1, [dofile] = 1, [loadfile] = 1, [debug.debug] = 1,
  -- These would take apart the test itself, or ask for more than any budget.
  [debug.sethook] = 1, [debug.setlocal] = 1, [debug.setmetatable] = 1, [collectgarbage] = 1, [math.randomseed] = 1,
  [string.rep] = 1, [table.move] = 1, [io.write] = 1, [io.read] = 1, [coroutine.yield] = 1 }
local functions = {}
for _, library in ipairs { _G, coroutine, debug, io, math, os, package, string, table, utf8, (require "ember.json") } do
  for _, value in pairs(library) do
    if type(value) == "function" and not left_out[value] then functions[#functions + 1] = value end
  end
end

local plain = { false, true, 0, 1, -1, 2, 300, 0.5, 0 / 0, math.mininteger, math.maxinteger,
  "", "x", "1", "%", "*t", "\0\255", "(.-)%1", "flnStu", ("long"):rep(20) }
local makers = {
  function() return nil end,
  function() return { 3, 1, 2, x = {} } end,
  function() return setmetatable({}, { __index = error, __newindex = error, __len = error, __call = type }) end,
  function() local kept return function() return kept end end,
  function() return ("abc"):gmatch(".") end,
  function() return coroutine.wrap(type) end,
  function() return coroutine.create(error) end,
  function() local thread = coroutine.create(pcall) coroutine.resume(thread, coroutine.yield) return thread end,
}
local function argument()
  if math.random(3) > 1 then return plain[math.random(#plain)] end
  return makers[math.random(#makers)]()
end

local returned, raised = 0, 0
for _ = 1, tonumber(arg[1]) or 40 do
  for _, f in ipairs(functions) do
    local arguments = { argument(), argument(), argument(), argument() }
    if pcall(f, table.unpack(arguments, 1, math.random(0, 4))) then returned = returned + 1 else raised = raised + 1 end
  end
end
print(returned > 500, raised > 500) -- expect: true	true
