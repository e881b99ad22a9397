-- A library function can be a coroutine's body.
local echo = coroutine.wrap(coroutine.yield)
print(echo(1, 2))
-- expect: 1	2
print(echo(3))
-- expect: 3
local guarded = coroutine.wrap(pcall)
print(guarded(coroutine.yield, "out"))
-- expect: out
print(guarded("in"))
-- expect: true	in
print(coroutine.wrap(math.max)(1, 9))
-- expect: 9
