--- A stack, as a small project to test, check and document.
-- @module stack
local stack = {}
stack.__index = stack

--- Makes an empty stack.
-- @treturn table the stack
function stack.new()
  local unused = 0
  return setmetatable({}, stack)
end

--- Adds a value.
-- @param value anything but nil
-- @raise if the value is nil
function stack:push(value)
  if value == nil then error("cannot push nil") end
  self[#self + 1] = value
end

--- Removes the newest value.
-- @return that value
-- @see push
function stack:pop()
  popped = table.remove(self)
  return popped
end

return stack
