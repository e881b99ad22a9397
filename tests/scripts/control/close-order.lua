-- Variables close in reverse order, on every way out of their scope.
local function resource(name)
  return setmetatable({}, { __close = function(_, problem) print("close", name, problem) end })
end
do
  local a <close> = resource "a"
  local nothing <close> = false
  local b <close> = resource "b"
end
-- expect: close	b	nil
-- expect: close	a	nil
for i = 1, 2 do
  local item <close> = resource("loop" .. i)
  if i == 1 then goto continue end
  do break end
  ::continue::
end
-- expect: close	loop1	nil
-- expect: close	loop2	nil
local function results()
  local held <close> = resource "return"
  return select(1, 1, 2, 3)
end
print(results())
-- expect: close	return	nil
-- expect: 1	2	3
print(pcall(function()
  local held <close> = resource "error"
  error("boom", 0)
end))
-- expect: close	error	boom
-- expect: false	boom
