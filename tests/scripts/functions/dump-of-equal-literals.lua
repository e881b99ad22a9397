-- A dump does not depend on how its source was spelt or spaced. Minifiers compare literals this way.
local function compare(one, other)
  local function dump(source, strip) return string.dump(assert(load(source, "z")), strip) end
  print(dump(one) == dump(other), dump(one, true) == dump(other, true))
end

compare("return 0x10", "return 16")
compare("return 0.50", "return .5")
compare("return 'a\\65'", "return [==[aA]==]")
compare("return x.y + 1e2, f 'a'", "return x . y+100.0,f('a') -- comment")
compare("return function(a) return a:b(0xff) end", "return  function ( a )  return a : b ( 255 ) end")
compare("return 'a\\nb'", "return [[\na\nb]]")
compare("return 1", "return 1.0")

local reloaded = load(string.dump(load("local t = {}\nreturn t.a.b", "=chunk")))
print(pcall(reloaded))
local info = debug.getinfo(load(string.dump(compare, true)), "S")
print(info.linedefined, info.lastlinedefined)
-- expect: true	true
-- expect: true	true
-- expect: true	true
-- expect: true	true
-- expect: true	true
-- expect: false	true
-- expect: false	false
-- expect: false	chunk:2: attempt to index a nil value (field 'a')
-- expect: 2	5
