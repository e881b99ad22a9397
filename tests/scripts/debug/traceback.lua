-- A traceback lists the calls of a coroutine, innermost first.
local thread = coroutine.create(load([[
  local function inner() coroutine.yield() end
  local object = {}
  function object:method() inner() end
  local function tail() object:method() end
  local function outer() return tail() end
  outer()
]], "=test"))
coroutine.resume(thread)
for line in debug.traceback(thread, "message"):gmatch("[^\n\t]+") do print(line) end
-- expect: message
-- expect: stack traceback:
-- expect: [C]: in function 'coroutine.yield'
-- expect: test:1: in upvalue 'inner'
-- expect: test:3: in method 'method'
-- expect: test:4: in function <test:4>
-- expect: (...tail calls...)
-- expect: test:6: in main chunk
print(debug.traceback(thread, print) == print)
-- expect: true
