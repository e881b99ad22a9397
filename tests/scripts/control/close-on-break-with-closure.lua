-- break closes a loop's fourth value even when the body has captured variables.
-- (lua5.4 5.4.4 leaves it open.)
local guard = setmetatable({}, { __close = function() print("closed") end })
for i in next, { 1 }, nil, guard do
  local get = function() return i end
  if get() then break end
end
print("after")
-- expect: closed
-- expect: after
