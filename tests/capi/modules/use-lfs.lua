-- Makes a tree of files, walks it, and locks one through the stream that io.open gave.
local lfs = require "lfs"
assert(lfs.mkdir "tree" and lfs.mkdir "tree/inner")
for name, text in pairs { ["tree/a.txt"] = "alpha", ["tree/inner/b.txt"] = ("b"):rep(5000) } do
  assert(io.open(name, "w")):write(text):close()
end
assert(lfs.link("a.txt", "tree/link", true))
assert(lfs.touch("tree/a.txt", 1e9, 1e9))

local function walk(folder)
  local names = {}
  for name in lfs.dir(folder) do names[#names + 1] = name end
  table.sort(names)
  for index = 3, #names do
    local path = folder .. "/" .. names[index]
    local attributes = lfs.symlinkattributes(path)
    coroutine.yield(path, attributes)
    if attributes.mode == "directory" then walk(path) end
  end
end
for path, attributes in coroutine.wrap(function() walk "tree" end) do
  print(path, attributes.mode, attributes.mode ~= "directory" and attributes.size, attributes.target)
end
print(lfs.attributes("tree/link", "modification"), lfs.attributes "tree/none")

local file = assert(io.open("tree/a.txt", "r+"))
print(lfs.lock(file, "w"), lfs.unlock(file), lfs.setmode(file, "binary"))
file:close()
print(pcall(lfs.lock, file, "w"))

-- Leaving the loop closes the folder.
local step, folder, first, closing = lfs.dir "tree"
for _ in step, folder, first, closing do break end
print(pcall(folder.next, folder))
print(pcall(lfs.dir, "tree/none"))
assert(lfs.chdir "tree/inner")
print(lfs.currentdir():match "tree/inner$", lfs.rmdir "../inner")
