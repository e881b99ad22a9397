-- An uncaught object is shown through its __tostring.
error(setmetatable({}, { __tostring = function() return "disk " .. "is full" end }))
-- expect error: disk is full
