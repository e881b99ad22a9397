-- Globals are fields of whatever _ENV is in scope.
local print, outer = print, _ENV
x = "outer"
do
  local _ENV = { x = "inner" }
  y = x
  print(x, y, outer.y)
end
-- expect: inner	inner	nil
local function within(_ENV) return function() count = count + 1 return count end end
local state = { count = 5 }
print(within(state)(), state.count, count)
-- expect: 6	6	nil
local function switch(to) _ENV = to end
switch { x = "switched" }
print(x, outer.x, outer._G == outer)
-- expect: switched	outer	true
