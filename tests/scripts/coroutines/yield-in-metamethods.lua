-- Every operator can be suspended inside its metamethod.
local meta = {}
for name in ("index newindex add unm concat len eq lt le call close"):gmatch("%a+") do
  meta["__" .. name] = function() return coroutine.yield(name) end
end
local a, b = setmetatable({}, meta), setmetatable({}, meta)
local thread = coroutine.wrap(function()
  do
    local held <close> = a
    a.x = 1
    print(a.x, a + 1, -a, "<" .. a .. ">" .. "!", #a, a == b, a ~= b, a < b, not (a <= b), a())
  end
  return "end"
end)
local names = {}
repeat names[#names + 1] = thread(#names) until names[#names] == "end"
-- expect: 2	3	4	<5	6	true	false	true	false	11
print(table.concat(names, " "))
-- expect: newindex index add unm concat len eq eq lt le call close end
