-- assert adds the caller's position to a string message, as error does.
local function withdraw(amount) assert(amount > 0, "amount must be positive") end
local _, message = pcall(withdraw, -1)
print(message) -- expect: errors/assert-position.lua:2: amount must be positive
print("line:", message:match(":(%d+): ")) -- expect: line:	2
print(pcall(function() assert(load("x =", "=config")) end))
-- expect: false	errors/assert-position.lua:6: config:1: unexpected symbol near <eof>
print(pcall(assert, false, "called directly")) -- expect: false	called directly
