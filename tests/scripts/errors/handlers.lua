-- A handler runs before the stack unwinds, and only for its own xpcall.
print(xpcall(function(...) return ... end, print, 1, 2))
-- expect: true	1	2
print(xpcall(error, function(problem) return problem.code, "dropped" end, { code = 7 }))
-- expect: false	7
print(xpcall(function()
  local guard <close> = setmetatable({}, { __close = function() print("closed") end })
  print(pcall(error, "inner", 0))
  error("outer", 0)
end, function(problem) print("handling", problem) return "handled" end))
-- expect: false	inner
-- expect: handling	outer
-- expect: closed
-- expect: false	handled
