-- Objects still alive are finalized at the end, and an error in one does not stop the rest.
first = setmetatable({}, { __gc = function() print("first") end })
second = setmetatable({}, { __gc = function() print("second") error("ignored") end })
print("end of script")
-- expect: end of script
-- expect: second
-- expect: first
