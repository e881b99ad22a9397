-- An object's printed identity is stable, distinct, and handed out on first request.
local older, newer = {}, {}
local first, second = ("%p"):format(newer), ("%p"):format(older)
print(tonumber(second) - tonumber(first), tostring(newer) == "table: " .. first)
-- expect: 1	true
