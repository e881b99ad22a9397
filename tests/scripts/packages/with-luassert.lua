-- Debian's luassert compares, spies and reports, with no permission granted.
local check, spy = require "luassert", require "luassert.spy"
check.are.same({ 1, { x = 2 } }, { 1, { x = 2 } })
check.has_error(function() error("expected") end, "expected")
local double = spy.new(function(x) return x * 2 end)
print(double(4))
-- expect: 8
check.spy(double).was.called_with(4)
local ok, problem = pcall(check.are.equal, 1, 2)
print(ok, tostring(problem):match("Expected objects to be equal"))
-- expect: false	Expected objects to be equal
