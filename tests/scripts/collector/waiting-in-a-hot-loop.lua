-- Garbage that compiled code optimises away must still bring the next collection about.
local done
setmetatable({}, { __gc = function() done = true end })
repeat local _ = {} until done
print("finalized")
-- expect: finalized
