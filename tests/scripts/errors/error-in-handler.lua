-- A failing message handler still gives false; error values pass unchanged.
local ok, err = xpcall(error, function() error("again") end, "first")
print(ok, err ~= nil)
-- expect: false	true
local token = {}
print(select(2, pcall(error, token)) == token, select(2, pcall(assert, false, token)) == token)
-- expect: true	true
