-- All 256 byte values survive, and UTF-8 text is measured in bytes.
local intact = 0
for b = 0, 255 do
  if string.char(b):byte() == b then intact = intact + 1 end
end
print(intact, #"\u{20AC}", utf8.len("\u{20AC}"))
-- expect: 256	3	1
print(("x\0y"):find("[\0]"))
-- expect: 2	2
