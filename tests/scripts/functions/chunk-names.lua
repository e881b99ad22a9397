-- A chunk's name appears in messages in one of three forms, shortened if need be.
local function name_of(name, source) return select(2, pcall(load(source or "error('x')", name))) end
print(name_of "=plain")
-- expect: plain:1: x
print(name_of "@file.lua")
-- expect: file.lua:1: x
print(name_of(nil))
-- expect: [string "error('x')"]:1: x
print(name_of(nil, "local a\nerror('x')"))
-- expect: [string "local a..."]:2: x
print(name_of(("long "):rep(20)))
-- expect: [string "long long long long long long long long long ..."]:1: x
print(name_of("@" .. ("folder/"):rep(12) .. "file.lua"))
-- expect: ...older/folder/folder/folder/folder/folder/folder/file.lua:1: x
print(name_of("=" .. ("n"):rep(70)))
-- expect: nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn:1: x
