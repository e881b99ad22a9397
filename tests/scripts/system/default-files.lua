-- flags: --allow-read --allow-write
-- io.read and io.write follow io.input and io.output.
local name = os.tmpname()
io.output(name)
io.write("redirected ", 1, "\n")
io.close()
print(pcall(io.write, "x"))
-- expect: false	default output file is closed
io.output(io.stdout)
io.input(name)
print(io.read(), io.read(), io.input():close(), os.remove(name))
-- expect: redirected 1	nil	true	true
