-- Any value can be thrown, and assert adds nothing to its message.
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
print(assert(1, "kept", nil))
-- expect: 1	kept	nil
print(pcall(pcall, error, "inner"))
-- expect: true	false	inner
print(pcall(nil))
-- expect: false	attempt to call a nil value
