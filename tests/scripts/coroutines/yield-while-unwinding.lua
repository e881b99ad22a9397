-- __close can yield while an error or a return is in flight.
local pausing = setmetatable({}, { __close = function(_, problem) coroutine.yield("closing", problem) end })
local thread = coroutine.wrap(function()
  print(pcall(function() local held <close> = pausing error("boom", 0) end))
  local held <close> = pausing
  return table.unpack { 1, 2, 3 }
end)
print(thread())
-- expect: closing	boom
print(thread())
-- expect: false	boom
-- expect: closing	nil
print(thread())
-- expect: 1	2	3
