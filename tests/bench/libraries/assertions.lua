-- Checks values and spies on calls with luassert. Debian: lua-luassert.
local check, spy, match = require "luassert", require "luassert.spy", require "luassert.match"

local function order(id)
  return { id = id, lines = { { sku = "A" .. id, count = 2 }, { sku = "B", count = id % 5 } } }
end

local calls = 0
for i = 1, tonumber(arg[1]) or 9000 do
  check.are.same(order(i), order(i))
  check.are_not.same(order(i), order(i + 1))
  check.is_near(i / 3, i * 0.3333, i / 1000)
  check.matches("^A%d+$", order(i).lines[1].sku)
  local ship = spy.new(function() calls = calls + 1 end)
  ship(order(i), "express")
  check.spy(ship).was.called_with(match.is_table(), "express")
end
print(calls)
