-- Only nil and false are false; and, or give an operand; not gives a boolean.
local values = table.pack(nil, false, 0, "")
for i = 1, values.n do
  local v = values[i]
  print(not v, v and 1, (v or 2) == v, not not v, not (v and nil), (v == nil or v == false) and "no" or "yes")
end
-- expect: true	nil	false	false	true	no
-- expect: true	false	false	false	true	no
-- expect: false	1	true	true	true	yes
-- expect: false	1	true	true	true	yes
