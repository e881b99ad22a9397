-- Runs shell commands and times them as whole processes, through hyperfine and GNU time.
local measure = {}

function measure.quote(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function measure.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- What a command prints, and whether it succeeded.
function measure.capture(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read("a")
  return output, pipe:close() == true
end

-- The files that a folder holds, without their ".lua", in order.
function measure.scripts_in(folder)
  local names = {}
  for name in measure.capture("ls " .. measure.quote(folder)):gmatch("([^\n]+)%.lua\n") do
    names[#names + 1] = name
  end
  return names
end

-- A folder for temporary files, which goes when its variable is closed.
function measure.scratch()
  local path = measure.capture("mktemp -d"):match("[^\n]+")
  return setmetatable({ path = path }, {
    __close = function() os.execute("rm -r " .. measure.quote(path)) end,
  })
end

-- Gives { seconds, output, megabytes } for the best of `runs` runs, or nil if the command fails.
-- Repeated runs are for commands so short that GNU time would distort them: they have no memory figure.
function measure.process(command, scratch, runs)
  local output, times, memory = scratch .. "/output", scratch .. "/times", scratch .. "/memory"
  if not runs then command = ("/usr/bin/time -f %%M -o %s %s"):format(measure.quote(memory), command) end
  local _, succeeded = measure.capture(
    ("hyperfine --shell=none --style=none --runs %d --output %s --export-json %s %s 2>/dev/null")
      :format(runs or 1, measure.quote(output), measure.quote(times), measure.quote(command)))
  if not succeeded then return nil end
  return {
    seconds = tonumber(measure.read(times):match('"min": ([^,]+)')),
    output = measure.read(output),
    megabytes = not runs and tonumber(measure.read(memory)) / 1024 or nil,
  }
end

return measure
