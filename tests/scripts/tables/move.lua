-- Overlapping moves work in both directions.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

print(table.concat(table.move({ 1, 2, 3, 4 }, 1, 3, 2)), table.concat(table.move({ 1, 2, 3, 4 }, 2, 4, 1)))
-- expect: 1123	2344
print(table.concat(table.move({ 1, 2 }, 1, 2, 2, { 9 })), #table.move({ 1 }, 1, 0, 5), #table.move({}, 1, 1, 2, { 1, 2 }))
-- expect: 912	1	1
try "table.move({}, 1, 2, math.maxinteger)"
-- expect: test:1: bad argument #4 to 'move' (destination wrap around)
try "table.move({}, -1, math.maxinteger, 1)"
-- expect: test:1: bad argument #3 to 'move' (too many elements to move)
