-- Integers and floats compare by their exact values.
local max, min, nan = math.maxinteger, math.mininteger, 0 / 0
print(max + 0.0 == max, max < max + 0.0, max <= 2.0 ^ 63, min == -2.0 ^ 63, min < -2.0 ^ 63, min <= -2.0 ^ 63)
-- expect: false	true	true	true	false	true
local big = 1 << 53
print(big + 1 > big + 0.0, big + 1 <= big + 0.0, big + 0.0 < big + 1, -big - 1 < -big + 0.0)
-- expect: true	false	true	true
print(nan == nan, nan ~= nan, nan < 1, nan >= 1, 1 <= nan, not (nan > 1), max < math.huge)
-- expect: false	true	false	false	false	true	true
print(0.0 == -0.0, 1 == "1", 1 < 1.5, 2 >= 1.5)
-- expect: true	false	true	true
if nan < 0 or nan >= 0 then print("ordered") elseif not (nan <= 0) then print("unordered") end
-- expect: unordered
