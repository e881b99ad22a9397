-- A finalized object is whole, has left weak values, and is still a weak key.
local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local saved
local function litter()
  local object = setmetatable({ part = { "whole" } }, { __gc = function(self)
    print(values[1], keys[self])
    saved = self
  end })
  values[1], keys[object] = object, "note"
end
litter()
collectgarbage()
-- expect: nil	note
collectgarbage()
print(saved.part[1])
-- expect: whole
