-- The table library goes through __index, __newindex and __len.
local store = { 3, 1, 2 }
local proxy = setmetatable({}, { __index = store, __newindex = store, __len = function() return #store end })
table.insert(proxy, 1, 4)
table.sort(proxy)
print(table.remove(proxy, 2), table.concat(proxy, ","), table.unpack(proxy))
-- expect: 2	1,3,4	1	3	4
table.move(proxy, 1, 2, 3)
print(table.concat(store, ","), next(proxy))
-- expect: 1,3,1,3	nil
