-- flags: --allow-env
-- A small suite runs under Debian's luaunit, with one test that is meant to fail.
local unit = require "luaunit"
local Stack = {}
function Stack:setUp() self.items = { 1, 2 } end
function Stack:testPush()
  table.insert(self.items, { "nested" })
  unit.assertEquals(self.items, { 1, 2, { "nested" } })
end
function Stack:testError() unit.assertErrorMsgContains("out of bounds", table.insert, self.items, 9, 0) end
function Stack:testClose() unit.assertAlmostEquals(0.1 + 0.2, 0.3, 1e-9) end
function Stack:testMeantToFail() unit.assertEquals(#self.items, 3) end
local runner = unit.LuaUnit.new()
runner:setOutputType("nil")
runner:runSuiteByInstances { { "Stack", Stack } }
print(runner.result.runCount, runner.result.successCount, runner.result.failureCount, runner.result.errorCount)
-- expect: 4	3	1	0
print(runner.result.failedTests[1].msg:match("expected.*"))
-- expect: expected: 3, actual: 2
