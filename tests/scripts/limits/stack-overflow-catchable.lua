-- Runaway recursion is a Lua error; tail calls use no stack.
local function dive() return 1 + dive() end
local ok, err = pcall(dive)
print(ok, err:find("stack overflow", 1, true) ~= nil)
-- expect: false	true
local function down(n) if n == 0 then return "bottom" end return down(n - 1) end
print(down(1100000))
-- expect: bottom
