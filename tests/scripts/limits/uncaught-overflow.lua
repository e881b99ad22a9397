-- Endless recursion ends the script with an error.
local function dive() return 1 + dive() end
dive()
-- expect error: stack overflow
