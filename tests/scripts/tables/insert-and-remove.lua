-- Inserting and removing shift the elements, within bounds.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local t = { "b" }
table.insert(t, "d")
table.insert(t, 1, "a")
table.insert(t, 3, "c")
table.insert(t, 5, "e")
print(table.concat(t))
-- expect: abcde
print(table.remove(t), table.remove(t, 1), table.remove(t, #t + 1), table.concat(t), table.remove {})
-- expect: e	a	nil	bcd	nil
try "table.insert({}, 3, 'x')"
-- expect: test:1: bad argument #2 to 'insert' (position out of bounds)
try "table.insert({}, 1, 2, 3)"
-- expect: test:1: wrong number of arguments to 'insert'
try "table.insert(nil, 1)"
-- expect: test:1: bad argument #1 to 'insert' (table expected, got nil)
print((pcall(table.remove, { 1 }, 5)))
-- expect: false
