-- Recursion can go a hundred thousand calls deep, in a coroutine too.
local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
print(depth(100000), coroutine.wrap(depth)(100000))
-- expect: 100000	100000
