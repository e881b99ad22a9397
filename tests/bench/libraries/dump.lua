-- Prints a nested inventory with inspect. Debian: lua-inspect.
local inspect = require "inspect"

local shelves = {}
for i = 1, 400 do
  local boxes = {}
  for j = 1, 1 + i % 4 do
    boxes[j] = { label = ("box %d\t'%d'"):format(i, j), sealed = j % 2 == 0, sizes = { i, j, i * j } }
  end
  shelves["shelf_" .. i] = { boxes = boxes, ["max load"] = i + 0.5, left = shelves["shelf_" .. i % 7] }
end

local bytes = 0
for round = 1, tonumber(arg[1]) or 40 do
  bytes = bytes + #inspect(shelves, { depth = 6 + round % 3 })
end
print(bytes)
