-- A file that is both a program and a library, told apart by the depth of the stack.
local library = [[
  print("by getlocal:", pcall(debug.getlocal, 4, 1) and "library" or "program")
  print("by getinfo:", debug.getinfo(3) and "library" or "program")
]]
package.preload.tool = load(library)
require("tool")
print("by getlocal:", pcall(debug.getlocal, 4, 1) and "library" or "program")
print("by getinfo:", debug.getinfo(3) and "library" or "program")
local caller = debug.getinfo(2, "S")
print("caller of the main chunk:", caller and caller.what)
-- expect: by getlocal:	library
-- expect: by getinfo:	library
-- expect: by getlocal:	program
-- expect: by getinfo:	program
-- expect: caller of the main chunk:	C
