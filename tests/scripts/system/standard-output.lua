-- print and io.write share one ordered stream.
io.write("a", 1, " ", 2.5, " ")
print("b")
-- expect: a1 2.5 b
io.stdout:write("c", " "):write("d ")
print(io.type(io.stdout), io.output() == io.stdout)
-- expect: c d file	true
