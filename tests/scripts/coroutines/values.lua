-- Values pass both ways through resume and yield.
local thread = coroutine.create(function(...)
  print("start", ...)
  print("got", coroutine.yield(1, nil))
  print("got", coroutine.yield())
  return "done", nil
end)
print(coroutine.resume(thread, "a", nil))
-- expect: start	a	nil
-- expect: true	1	nil
print(coroutine.resume(thread))
-- expect: got
-- expect: true
print(coroutine.resume(thread, "b", "c"))
-- expect: got	b	c
-- expect: true	done	nil
print(coroutine.resume(thread))
-- expect: false	cannot resume dead coroutine
