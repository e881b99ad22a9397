-- A database on disk, through LuaSQL: transactions, cursors, types and errors.
local environment = require("luasql.sqlite3").sqlite3()
local database = assert(environment:connect "people.db")
assert(database:execute "CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT UNIQUE, height REAL, photo BLOB)")
assert(database:setautocommit(false))
for index = 1, 1000 do
  assert(database:execute(("INSERT INTO people VALUES (NULL, '%s', %s, x'00ff')"):format(database:escape("O'Name " .. index), 1 + index / 1000)))
end
print(database:commit(), database:getlastautoid())
print(database:execute "DELETE FROM people WHERE id > 10", database:rollback())

local cursor = assert(database:execute "SELECT *, NULL AS absent FROM people ORDER BY height DESC")
print(table.concat(cursor:getcolnames(), " "))
local row = cursor:fetch({}, "a")
print(row.id, row.name, row.height, row.absent, row.photo:byte(1, -1))
local total = 0
for id in function() return cursor:fetch() end do total = total + id end
print(total, pcall(cursor.fetch, cursor))
print(database:execute "INSERT INTO people (name) VALUES ('O''Name 1')")
print(database:execute "SELECT FROM")

-- A cursor that is dropped is closed by its finalizer.
local function drop_cursor() database:execute "SELECT * FROM people" end
drop_cursor()
collectgarbage()
print(database:close(), environment:close(), pcall(database.execute, database, "SELECT 1"))
