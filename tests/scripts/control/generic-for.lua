-- The iterator gets the state and the last first value, and only nil ends the loop.
local function squares(limit, i)
  if i < limit then return i + 1, (i + 1) ^ 2 end
end
for i, square, extra in squares, 2, 0 do
  print(i, square, extra)
  i = 100
end
-- expect: 1	1.0	nil
-- expect: 2	4.0	nil
local queue = { false, 0 }
for item in function() return table.remove(queue, 1) end do print(item) end
-- expect: false
-- expect: 0
local callable = setmetatable({}, { __call = function(_, _, last) return not last and "once" or nil end })
for word in callable do print(word) end
-- expect: once
