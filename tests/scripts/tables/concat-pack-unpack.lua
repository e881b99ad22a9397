-- Ranges in concat and unpack, and the count from pack.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local t = { 1, 2.5, "x", [0] = "zero" }
print(table.concat(t, ", "), table.concat(t, "", 0, 1), #table.concat(t, "-", 3, 2))
-- expect: 1, 2.5, x	zero1	0
print(table.unpack(t, -1, 1))
-- expect: nil	zero	1
print(table.unpack({ [math.maxinteger] = "last" }, math.maxinteger, math.maxinteger))
-- expect: last
print(table.pack().n, table.pack(nil, nil).n, select("#", table.unpack(t, 3, 2)))
-- expect: 0	2	0
try "table.concat({ 1, {}, 3 })"
-- expect: test:1: invalid value (table) at index 2 in table for 'concat'
try "table.unpack({}, 1, 1e8)"
-- expect: test:1: too many results to unpack
