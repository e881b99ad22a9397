-- A handler has room to run after a stack overflow, every time.
local function dive() return 1 + dive() end
for _ = 1, 2 do print(xpcall(dive, function(message) return message:match("stack overflow") end)) end
-- expect: false	stack overflow
-- expect: false	stack overflow
