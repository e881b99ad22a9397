-- The length of a sequence is right however it was filled.
local forwards, backwards, scattered = {}, {}, { name = "x" }
for i = 1, 40 do
  forwards[i], backwards[41 - i], scattered[i * 7 % 41] = i, i, i
end
print(#forwards, #backwards, #scattered, #{}, #{ nil }, #{ [1] = 1, [2] = 2 }, #{ 1, 2, nil })
-- expect: 40	40	40	0	0	2	2
for _ = 1, 25 do backwards[#backwards] = nil end
backwards[#backwards + 1] = false
print(#backwards)
-- expect: 16
