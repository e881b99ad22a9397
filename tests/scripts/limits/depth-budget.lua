-- flags: --max-depth 100
-- The depth budget gives Lua's catchable error.
local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
print(depth(80), select(2, pcall(depth, 120)):match("stack overflow"))
-- expect: 80	stack overflow
