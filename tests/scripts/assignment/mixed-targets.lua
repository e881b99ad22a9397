-- Locals, upvalues, globals and fields can be swapped in one statement.
local up, t = "up", { field = "field" }
global = "global"
local function rotate()
  local own = "own"
  own, up, global, t.field = up, global, t.field, own
  return own
end
print(rotate(), up, global, t.field)
-- expect: up	global	field	own
local old = t
local function replace() t.x, t = 1, { x = 2 } end
replace()
print(old.x, t.x)
-- expect: 1	2
