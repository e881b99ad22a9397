-- A tail call can reach any callable, and closes the caller's variables first.
local callable = setmetatable({}, { __call = function(_, ...) return select("#", ...), ... end })
local function via(f, ...) return f(...) end
print(via(callable, 1, nil))
-- expect: 2	1	nil
print(via(math.max, 1, 5))
-- expect: 5
print(via(via, via, pcall, error, "x", 0))
-- expect: false	x
local function apply(f) local a, b = "junk", "junk" return f() end
local function capture(x) return apply(function() return x end) end
print(capture "safe")
-- expect: safe
