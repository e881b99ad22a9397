-- Asks whether Lua's files are terminals, which needs their C streams, and writes escape sequences.
local term = require "term"
local terminal = assert(io.open("/dev/ptmx", "r+"))
local file = assert(io.tmpfile())
print(term.isatty(terminal), term.isatty(file), term.isatty(io.stdout), term.isatty(io.stdin))
term.cursor.jump(file, 3, 4)
term.cleareol(file)
file:write(term.colors.red "alarm"):seek "set"
print(("%q"):format(file:read "a"))
print(select(2, pcall(term.isatty, "no file")):match "%(.*") -- It has two names, and lua5.4 gives either.
