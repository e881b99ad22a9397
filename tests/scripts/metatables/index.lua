-- __index and __newindex as tables and as functions, only for absent keys.
local base = setmetatable({ inherited = 1 }, { __index = function(_, key) return key .. "?", "dropped" end })
local sink = {}
local t = setmetatable({ own = false }, { __index = base, __newindex = sink })
print(t.own, t.inherited, t.other, t[1], rawget(t, "inherited"))
-- expect: false	1	other?	1?	nil
t.own, t.fresh, t[1] = "set", "diverted", "item"
print(t.own, rawget(t, "fresh"), sink.fresh, sink[1])
-- expect: set	nil	diverted	item
t.own = nil
t.own = "again"
print(rawget(t, "own"), sink.own)
-- expect: nil	again
