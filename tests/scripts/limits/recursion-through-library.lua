-- Endless recursion through metamethods, callbacks and coroutines is a catchable error.
local function overflows(f)
  local ok, message = pcall(f)
  return not ok and message:find("stack overflow") ~= nil
end
local endless = setmetatable({}, { __index = function(t, key) return t[key] + 1 end })
local function replace() return (("x"):gsub(".", replace)) end
local function nest() return coroutine.wrap(nest)() end
print(overflows(function() return endless.x end), overflows(replace), overflows(nest))
-- expect: true	true	true
