-- Patterns that can match nothing still advance.
local parts = {}
for piece in ("k,,lm"):gmatch("[^,]*") do
  parts[#parts + 1] = "<" .. piece .. ">"
  if #parts > 9 then break end
end
print(table.concat(parts))
-- expect: <k><><lm>
print(("ab cd"):gsub("%a*", "#"))
-- expect: # #	2
local step = ("9 8"):gmatch("%d")
print(step(), step(), (step()))
-- expect: 9	8	nil
