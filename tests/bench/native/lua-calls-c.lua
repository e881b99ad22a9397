-- Calls small C functions, and a userdata's methods, from Lua. They are in calls.cpp.
local calls = require "calls"
local counter, add, length = calls.new_counter(), calls.add, calls.length
local sum = 0
for index = 1, (tonumber(arg[1]) or 12) * 250000 do
  sum = add(sum, index) + length "some text"
  counter:increase(2)
end
print(sum, counter:increase(0))
