-- os.exit can close the state first.
local guard <close> = setmetatable({}, { __close = function() print("closed") end })
os.exit(true, true)
print("never")
-- expect: closed
