-- getinfo describes functions and active calls.
local chunk = load([[
  local function named(a, b, ...)
    return debug.getinfo(1, "nSlu"), debug.getinfo(2, "Sl")
  end
  local own, caller = named()
  return own, caller
]], "=test")
local own, caller = chunk()
print(own.name, own.namewhat, own.what, own.source, own.short_src, own.currentline)
-- expect: named	local	Lua	=test	test	2
print(own.linedefined, own.lastlinedefined, own.nparams, own.isvararg, own.nups)
-- expect: 1	3	2	true	1
print(caller.what, caller.currentline, debug.getinfo(print).what, debug.getinfo(100))
-- expect: main	4	C	nil
