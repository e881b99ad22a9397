-- Each class, and its complement, takes the right share of the 256 bytes.
local bytes = {}
for i = 0, 255 do bytes[i + 1] = i end
local all = string.char(table.unpack(bytes))
for class in ("acdglpsuwx"):gmatch(".") do
  print(class, select(2, all:gsub("%" .. class, "")), (select(2, all:gsub("%" .. class:upper(), ""))))
end
-- expect: a	52	204
-- expect: c	33	223
-- expect: d	10	246
-- expect: g	94	162
-- expect: l	26	230
-- expect: p	32	224
-- expect: s	6	250
-- expect: u	26	230
-- expect: w	62	194
-- expect: x	22	234
