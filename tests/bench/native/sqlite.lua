-- Fills a database in memory through LuaSQL, and reads it back by row and by key.
local database = require("luasql.sqlite3").sqlite3():connect ":memory:"
local rounds = tonumber(arg[1]) or 12

assert(database:execute "CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, product TEXT, units INTEGER, price REAL)")
assert(database:execute "BEGIN")
for id = 1, 10000 do
  assert(database:execute(("INSERT INTO sales VALUES (%d, 'region %d', '%s', %d, %.2f)")
    :format(id, id % 12, database:escape("maker's item " .. id % 700), id % 9, id % 400 / 4)))
end
assert(database:execute "COMMIT")

local revenue, units = {}, 0
for _ = 1, rounds do
  local cursor = assert(database:execute "SELECT * FROM sales")
  for row in function() return cursor:fetch({}, "a") end do
    revenue[row.region] = (revenue[row.region] or 0) + row.units * row.price
  end
  for id = 1, 10000, 10 do
    local one = assert(database:execute("SELECT units FROM sales WHERE id = " .. id))
    units = units + one:fetch()
    one:close()
  end
end
print(revenue["region 3"], units)
