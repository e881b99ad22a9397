-- Absent arguments and results are nil, never left-over stack contents.
local function three(a, b, c) return a, b, c end
local obj = setmetatable({}, { __call = function(_, ...) return three(...) end })
three(11, 22, 33)
print(obj("only"))
-- expect: only	nil	nil
local function bigger(x) return x + 1 > 4 end
local yes, extra = bigger(9)
print(yes, extra)
-- expect: true	nil
