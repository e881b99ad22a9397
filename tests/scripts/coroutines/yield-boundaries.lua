-- A callback of sort or gsub cannot yield, but can run coroutines of its own.
coroutine.wrap(function()
  print(pcall(table.sort, { 1, 2 }, coroutine.yield))
  print(pcall(string.gsub, "a", ".", coroutine.yield))
  print(("a"):gsub(".", function() return tostring(coroutine.isyieldable()) end))
  print(("ab"):gsub(".", coroutine.wrap(function(c) coroutine.yield(c:upper()) return "!" end)))
  print(coroutine.isyieldable())
end)()
-- expect: false	attempt to yield across a C-call boundary
-- expect: false	attempt to yield across a C-call boundary
-- expect: false	1
-- expect: A!	2
-- expect: true
