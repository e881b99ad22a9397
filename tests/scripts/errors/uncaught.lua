-- An uncaught error ends the script, after its output and its pending variables.
local guard <close> = setmetatable({}, { __close = function() print("closed") end })
print("before")
-- expect: before
local config
print(config.replicas)
-- expect error: attempt to index a nil value (local 'config')
-- expect: closed
