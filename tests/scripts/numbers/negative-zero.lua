-- Zero keeps its sign, also among constants.
local zero = 0.0
print(-zero, 0.0, -0.0, -0, 1 / -zero, zero * -1, -zero + 0, 0 - zero)
-- expect: -0.0	0.0	-0.0	0	-inf	-0.0	0.0	0.0
print(math.abs(-zero), math.floor(-zero), math.sqrt(-zero), -zero // 1, ("%g"):format(-zero))
-- expect: 0.0	0	-0.0	-0.0	-0
local t = { [0] = "zero" }
print(t[-zero])
-- expect: zero
