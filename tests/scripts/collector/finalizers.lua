-- Finalizers run once, newest first, and only if __gc was there when the metatable was set.
local log = {}
local meta = { __gc = function(object) log[#log + 1] = object.name end }
local function litter()
  local all, late = {}, {}
  for i = 1, 3 do all[i] = setmetatable({ name = i }, meta) end
  setmetatable({ name = "late" }, late)
  late.__gc = meta.__gc
end
litter()
collectgarbage()
collectgarbage()
print(table.concat(log, " "))
-- expect: 3 2 1
