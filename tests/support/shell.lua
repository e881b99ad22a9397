-- Files and shell commands, for the Lua programs that drive tests and benchmarks.
local shell = {}

function shell.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function shell.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function shell.write(path, ...)
  assert(assert(assert(io.open(path, "wb")):write(...)):close())
end

-- What a command prints, whether it succeeded, and its exit status.
function shell.capture(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read("a")
  local succeeded, _, status = pipe:close()
  return output, succeeded == true, status
end

-- The files under a folder whose names match a glob, in order.
function shell.find(folder, glob)
  local paths = {}
  for path in shell.capture(("find -L %s -name %s"):format(shell.quote(folder), shell.quote(glob))):gmatch("[^\n]+") do
    paths[#paths + 1] = path
  end
  table.sort(paths)
  return paths
end

-- A folder for temporary files, which goes when its variable is closed.
function shell.scratch()
  local path = shell.capture("mktemp -d"):match("[^\n]+")
  return setmetatable({ path = path }, {
    __close = function() os.execute("rm -r " .. shell.quote(path)) end,
  })
end

return shell
