-- flags: --allow-debug
-- Locals and varargs can be read and written by number.
local function probe(first, ...)
  local second = "two"
  do local ended = true end
  print(debug.getlocal(1, 1))
  print(debug.setlocal(1, 2, "changed"), second)
  print(debug.getlocal(1, -1))
end
probe("one", "extra")
-- expect: first	one
-- expect: second	changed
-- expect: (vararg)	extra
print(debug.getlocal(probe, 1), debug.getlocal(probe, 2))
-- expect: first	nil
local thread = coroutine.create(function(x) coroutine.yield() return x end)
coroutine.resume(thread, 1)
debug.setlocal(thread, 1, 1, "set from outside")
print(coroutine.resume(thread))
-- expect: true	set from outside
