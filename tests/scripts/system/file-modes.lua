-- flags: --allow-read --allow-write
-- Writing, appending, updating, renaming and removing a named file.
local name = os.tmpname()
assert(io.open(name, "w")):write("one\n"):close()
assert(io.open(name, "a")):write("two\n"):close()
assert(io.open(name, "r+")):write("ONE"):close()
for line in io.lines(name) do print(line) end
-- expect: ONE
-- expect: two
for a, b in io.lines(name, 1, 3) do print(a, #b) end
-- expect: O	3
-- expect: t	3
local reader = assert(io.open(name))
print(reader:write("x"))
-- expect: nil	Bad file descriptor	9
print(io.type(reader), reader:close(), io.type(reader), io.type(1), tostring(reader), pcall(reader.read, reader))
-- expect: file	true	closed file	nil	file (closed)	false	attempt to use a closed file
print(os.rename(name, name .. ".moved"), os.remove(name .. ".moved"))
-- expect: true	true
local missing, message, code = io.open(name)
print(missing, message == name .. ": No such file or directory", code, (pcall(io.open, name, "rw")))
-- expect: nil	true	2	false
