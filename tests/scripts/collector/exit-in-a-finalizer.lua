-- A finalizer that asks to exit and close the state leaves the other finalizers still to run.
first = setmetatable({}, { __gc = function() print("first") end })
second = setmetatable({}, { __gc = function() print("second") os.exit(0, true) end })
third = setmetatable({}, { __gc = function() print("third") os.exit(3, true) end })
-- expect: third
-- expect: second
-- expect: first
