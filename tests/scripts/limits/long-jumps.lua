-- Branches and loops span a hundred thousand instructions.
local body = ("x = x + 1 "):rep(100000)
print(load("local x, i = 0, 0 while i < 3 do i = i + 1 if i ~= 2 then " .. body .. " end end return x")())
-- expect: 200000
