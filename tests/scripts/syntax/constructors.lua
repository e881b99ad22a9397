-- Fields mix freely, positional items win over explicit indices, and only a last call expands.
local function three() return 1, 2, 3 end
print(#{ three() }, #{ three(), three() }, #{ (three()) }, #{ three(), x = 1 }, #{ three(); })
-- expect: 3	4	1	1	3
local t = { [1] = "explicit", "positional", x = 1, ["x"] = 2; [2 + 1] = "c", "b", }
print(t[1], t[2], t[3], t.x)
-- expect: positional	b	c	2
local order = {}
local function note(x) order[#order + 1] = x return x end
local _ = { note "a", [note "b"] = note "c", d = note "d", note "e" }
print(table.concat(order))
-- expect: abcde
local self = "outer"
local self = { self, { self } }
print(self[1], self[2][1])
-- expect: outer	outer
