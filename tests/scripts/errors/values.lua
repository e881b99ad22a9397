-- Any value can be thrown. Like error, assert gives a string its caller's position, if it has one.
print(pcall(error))
-- expect: false	nil
print(pcall(error, 42))
-- expect: false	42
print(pcall(error, false))
-- expect: false	false
print(pcall(assert, false))
-- expect: false	assertion failed!
print(pcall(assert, nil, "plain"))
-- expect: false	plain
print(pcall(load("assert(false, 'placed')", "=chunk")))
-- expect: false	chunk:1: placed
print(pcall(load("assert(false, 42)", "=chunk")))
-- expect: false	42
print(pcall(load("for i = 1, 1000 do\nassert(i < 999, 'hot') end", "=chunk")))
-- expect: false	chunk:2: hot
print(pcall(load("local function f(i)\nreturn assert(i < 999, 'tail') end for i = 1, 1000 do f(i) end", "=chunk")))
-- expect: false	chunk:2: tail
print(assert(1, "kept", nil))
-- expect: 1	kept	nil
print(pcall(pcall, error, "inner"))
-- expect: true	false	inner
print(pcall(nil))
-- expect: false	attempt to call a nil value
