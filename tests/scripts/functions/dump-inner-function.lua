-- A dump holds one function: its upvalues start afresh, and outer constants come along.
-- flags: --allow-debug
local word <const> = "constant"
local unrelated = "not for the dump"
local count = 5
local function describe(suffix)
  local own <const> = 2
  return word .. suffix, count, (function() return own, word end)()
end
local bytes = string.dump(describe)
print(bytes:find(unrelated, 1, true)) -- expect: nil
local copy = load(bytes, "copy", "b", 7)
print(copy "!") -- expect: constant!	7	2	constant
print(debug.getupvalue(copy, 1)) -- expect: count	7
print(debug.getinfo(copy, "S").linedefined) -- expect: 6

local bare = string.dump(describe, true)
for _, name in ipairs { "word", "count", "suffix", "own" } do assert(not bare:find(name, 1, true), name) end
local stripped = load(string.dump(load(string.dump(describe, true))), "stripped", "b", 8)
print(debug.getupvalue(stripped, 1)) -- expect: (no name)	8
print(pcall(stripped)) -- expect: false	?:-1: attempt to concatenate a nil value

-- More upvalues than one function may have locals.
local outer, inner = {}, {}
for i = 1, 120 do outer[i], inner[i] = "a" .. i, "b" .. i end
local source = "local %s return function() local %s return function() return {%s, %s} end end"
outer, inner = table.concat(outer, ","), table.concat(inner, ",")
local wide = load(string.dump(load(source:format(outer, inner, outer, inner))()()))
debug.setupvalue(wide, 240, "last")
print(debug.getinfo(wide, "u").nups, wide()[240]) -- expect: 240	last
