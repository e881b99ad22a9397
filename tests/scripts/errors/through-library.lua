-- Errors pass through library functions that call back, and leave them usable.
local function fail() error({ tag = "mine" }) end
print(select(2, pcall(string.gsub, "abc", ".", fail)).tag)
-- expect: mine
print(select(2, pcall(tostring, setmetatable({}, { __tostring = fail }))).tag)
-- expect: mine
print(select(2, pcall(table.concat, setmetatable({}, { __index = fail }), "", 1, 1)).tag)
-- expect: mine
print(("abc"):gsub(".", function(c) return select(2, pcall(error, c:upper(), 0)) end))
-- expect: ABC	3
