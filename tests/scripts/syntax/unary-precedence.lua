-- Unary operators bind below ^ and above the rest; calls chain across lines.
local k, list = 3, { 0, 0 }
print((-k + 10), -k ^ 2, 2 ^ -1, 2 ^ k ^ 2, #list + 1, not k == 4)
-- expect: 7	-9.0	0.5	512.0	3	false
print("<" .. ("ab")
  :upper()
  :rep(2) .. ">")
-- expect: <ABAB>
