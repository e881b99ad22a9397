-- __eq is for two different tables only; results become booleans; > swaps its operands.
local meta = {}
local function rank(v) return type(v) == "table" and v.rank or v end
function meta.__eq(a, b) print("eq") return rank(a) == rank(b) and "yes" or nil end
function meta.__lt(a, b) print("lt", rank(a), rank(b)) return 0 end
function meta.__le(a, b) print("le", rank(a), rank(b)) end
local one, two = setmetatable({ rank = 1 }, meta), setmetatable({ rank = 2 }, meta)
print(one == one, one == 1, one ~= two, { rank = 1 } == one, rawequal(one, two))
-- expect: eq
-- expect: eq
-- expect: true	false	true	true	false
print(one < two, one > two, one <= 5, 5 >= one, 7 > two)
-- expect: lt	1	2
-- expect: lt	2	1
-- expect: le	1	5
-- expect: le	1	5
-- expect: lt	2	7
-- expect: true	true	false	false	true
