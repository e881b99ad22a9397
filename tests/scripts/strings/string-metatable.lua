-- Strings find their methods through a metatable that a script can change.
local function shout() return ("hey"):shout() end
function string.shout(s) return s:upper() .. "!" end
print(shout(), ("x").missing, getmetatable("").__index == string)
-- expect: HEY!	nil	true
function string.shout(s) return s .. "?" end
print(shout())
-- expect: hey?
getmetatable("").__mod = string.format
print("%03d" % 7)
-- expect: 007
getmetatable("").__index = function(s, i) return string.sub(s, i, i) end
print(("abc")[2])
-- expect: b
