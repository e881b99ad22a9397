-- break leaves the innermost loop of any kind.
local log = {}
for i = 1, 2 do
  while true do
    repeat
      log[#log + 1] = "r" .. i
      do break end
    until false
    for _ in pairs { 1, 2 } do log[#log + 1] = "p" break end
    if i then break end
  end
end
print(table.concat(log, " "))
-- expect: r1 p r2 p
