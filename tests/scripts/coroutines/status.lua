-- A coroutine is suspended, running, normal or dead, and only a suspended one resumes.
local main, is_main = coroutine.running()
local outer
outer = coroutine.create(function()
  print(coroutine.status(outer), coroutine.isyieldable(), (select(2, coroutine.running())))
  print(coroutine.resume(outer))
  coroutine.wrap(function()
    print(coroutine.status(outer), coroutine.status(main), coroutine.resume(outer))
  end)()
end)
print(is_main, coroutine.isyieldable(), coroutine.status(outer), type(outer))
-- expect: true	false	suspended	thread
coroutine.resume(outer)
-- expect: running	true	false
-- expect: false	cannot resume non-suspended coroutine
-- expect: normal	normal	false	cannot resume non-suspended coroutine
print(coroutine.status(outer), pcall(coroutine.yield))
-- expect: dead	false	attempt to yield from outside a coroutine
