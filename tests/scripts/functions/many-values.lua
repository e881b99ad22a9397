-- Hundreds of values pass through calls, returns, varargs and constructors.
local function count_down(n, ...)
  if n == 0 then return ... end
  return count_down(n - 1, n, ...)
end
local values = { count_down(300) }
print(#values, values[1], values[300], math.max(table.unpack(values)))
-- expect: 300	1	300	300
print(select("#", pcall(count_down, 0, table.unpack({}, 1, 5000))))
-- expect: 5001
