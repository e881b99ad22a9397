-- Sorting by <, by a function and by __lt; errors pass through.
local function sorted(t, before) table.sort(t, before) return table.concat(t, " ") end
print(sorted { 3, 1.5, -2, 3, 10 }, sorted { "pear", "Fig", "apple" }, sorted({ 1, 3, 2 }, function(a, b) return a > b end))
-- expect: -2 1.5 3 3 10	Fig apple pear	3 2 1
local many, meta = {}, { __lt = function(a, b) return a.rank < b.rank end }
for i = 1, 60 do many[i] = setmetatable({ rank = i * 17 % 61 }, meta) end
table.sort(many)
print(many[1].rank, many[30].rank, many[60].rank)
-- expect: 1	30	60
print(pcall(table.sort, { 1, 2, 3 }, function() error("stop", 0) end))
-- expect: false	stop
print(pcall(table.sort, { {}, {} }))
-- expect: false	attempt to compare two table values
