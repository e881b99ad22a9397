-- An open upvalue follows its variable when the stack moves.
local count = 0
local function bump() count = count + 1 end
local function dive(n)
  if n > 0 then dive(n - 1) end
  bump()
end
dive(3000)
count = count + 1
bump()
print(count)
-- expect: 3003
