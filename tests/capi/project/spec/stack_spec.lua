local stack = require "stack"

describe("a stack", function()
  local values
  before_each(function() values = stack.new() end)

  it("gives back the newest value", function()
    for index = 1, 100 do values:push(index) end
    assert.are.equal(100, values:pop())
    assert.are.same({ 1, 2 }, { table.unpack(values, 1, 2) })
  end)
  it("refuses nil", function() assert.has_error(function() values:push() end, "cannot push nil") end)
  it("can be spied on", function()
    local watcher = spy.on(stack, "push")
    finally(function() watcher:revert() end)
    values:push "x"
    assert.spy(watcher).was_called_with(match._, "x")
  end)
  it("fails on purpose", function() assert.are.equal("something", values:pop()) end)
  it("raises on purpose", function() values.missing.field = 1 end)
  pending("can be cleared")
end)
