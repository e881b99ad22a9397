-- load takes a string or a reader, a name, a mode and an environment.
print(load("return ...")(1, 2))
-- expect: 1	2
local pieces = { "return ", "4", "2", "", "ignored" }
print(load(function() return table.remove(pieces, 1) end)())
-- expect: 42
print(load("return x", "chunk", "t", { x = "own" })())
-- expect: own
print(pcall(load("return x", "=bare", "t", nil)))
-- expect: false	bare:1: attempt to index a nil value (upvalue '_ENV')
print(load("return 1", "chunk", "b"))
-- expect: nil	attempt to load a text chunk (mode is 'b')
print(load(string.dump(function() end), "chunk", "t"))
-- expect: nil	attempt to load a binary chunk (mode is 't')
print(pcall(load, function() error("reader failed", 0) end))
-- expect: true	nil	reader failed
print((load(function() return {} end)))
-- expect: nil
