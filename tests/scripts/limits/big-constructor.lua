-- Constructors keep every item past batch and operand-size boundaries.
for _, n in ipairs { 51, 257, 26000 } do
  local items = {}
  for i = 1, n do items[i] = "'v" .. i .. "'" end
  local t = load("return { list = {" .. table.concat(items, ",") .. "} }")()
  print(#t.list, t.list[50], t.list[n])
end
-- expect: 51	v50	v51
-- expect: 257	v50	v257
-- expect: 26000	v50	v26000
