-- A dumped function loads again, with its nested functions and constants and new upvalues.
local function original(a, ...)
  local function twice(x) return x * 2 end
  return twice(a), -0.0, math.mininteger, #"a\0b", ...
end
print(load(string.dump(original))(4, "rest"))
-- expect: 8	-0.0	-9223372036854775808	3	rest
print(load(string.dump(original, true), "stripped", "b")(1.5))
-- expect: 3.0	-0.0	-9223372036854775808	3
local secret = 5
print(load(string.dump(function() return secret end))() == _G, string.dump(original):byte())
-- expect: true	27
print(pcall(string.dump, print))
-- expect: false	unable to dump given function
print((load(string.dump(original):sub(1, -5))))
-- expect: nil
