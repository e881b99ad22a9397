-- flags: --allow-read --allow-write
-- loadfile and dofile skip a byte order mark and a first line of #, and dofile can be suspended.
local name = os.tmpname()
local function save(text) assert(io.open(name, "wb")):write(text):close() end
save "\xEF\xBB\xBF#!/usr/bin/env ember\nreturn x, ..."
print(loadfile(name, "t", { x = "own" })("argument"))
-- expect: own	argument
save "return coroutine.yield('paused')"
local thread = coroutine.wrap(dofile)
print(thread(name), thread("resumed"))
-- expect: paused	resumed
os.remove(name)
print((loadfile(name)), (pcall(dofile, name)))
-- expect: nil	false
