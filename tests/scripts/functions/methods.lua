-- Dotted and colon definitions; the receiver is evaluated once.
local app = { parts = { door = { state = "shut" } } }
function app.parts.door:set(state) self.state = state return self end
function app.parts.door.get(door) return door.state end
local lookups = 0
local function door() lookups = lookups + 1 return app.parts.door end
print(door():set("ajar"):set("open"):get(), lookups)
-- expect: open	1
function app:count(...) return self == app, select("#", ...) end
print(app:count(nil, nil))
-- expect: true	2
