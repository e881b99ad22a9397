-- An error kills the coroutine; resume returns it and wrap raises it.
local thread = coroutine.create(error)
print(coroutine.resume(thread, "boom", 0))
-- expect: false	boom
print(coroutine.status(thread), coroutine.resume(thread))
-- expect: dead	false	cannot resume dead coroutine
local wrapped = coroutine.wrap(function() error({ code = 3 }) end)
print(select(2, pcall(wrapped)).code, pcall(wrapped))
-- expect: 3	false	cannot resume dead coroutine
