-- Nested protected calls keep their handlers across yields.
local thread = coroutine.wrap(function()
  return xpcall(function()
    print(pcall(function() error(coroutine.yield "first", 0) end))
    error(coroutine.yield "second", 0)
  end, string.upper)
end)
print(thread())
-- expect: first
print(thread "inner")
-- expect: false	inner
-- expect: second
print(thread "outer")
-- expect: false	OUTER
