-- Clearing a sequence shrinks its length, and appending restarts at 1.
local queue = { "a", "b", "c" }
for i = 3, 1, -1 do queue[i] = nil end
print(#queue, next(queue))
-- expect: 0	nil
table.insert(queue, "fresh")
print(#queue, queue[1], queue[4])
-- expect: 1	fresh	nil
