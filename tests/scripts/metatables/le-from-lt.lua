-- A class with only __lt, compared with <= and >=. Stock builds of Lua 5.4 (LUA_COMPAT_5_3) allow it.
local Release = { __lt = function(a, b) return a.number < b.number end }
local old, new = setmetatable({ number = 1 }, Release), setmetatable({ number = 2 }, Release)
print(pcall(function() return old <= new, old >= new, old <= old end))
-- expect: true	true	false	true
