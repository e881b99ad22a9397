-- Has C call small Lua functions, plainly and in protected mode. The loops are in calls.cpp.
local calls = require "calls"
local count = (tonumber(arg[1]) or 12) * 250000
print(calls.fold(function(sum, index) return sum + index end, count))
print(calls.fold_protected(function(sum, index) return index % 3 == 0 and sum + 1 or sum end, count))
