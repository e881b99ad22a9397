-- The fourth value of a generic for is closed however the loop ends.
local function counting(name)
  local guard = setmetatable({}, { __close = function() print("closed", name) end })
  return function(_, i) return i < 2 and i + 1 or nil end, nil, 0, guard
end
for _ in counting "end" do end
-- expect: closed	end
for _ in counting "break" do break end
-- expect: closed	break
print((function() for i in counting "return" do return tostring(i) end end)())
-- expect: closed	return
-- expect: 1
print(pcall(function() for _ in counting "error" do error(7) end end))
-- expect: closed	error
-- expect: false	7
for _ in counting "outer" do
  for _ in counting "inner" do goto out end
end
::out::
-- expect: closed	inner
-- expect: closed	outer
