-- Times a command as a whole process, through hyperfine and GNU time.
local cjson = require "cjson"
local shell = require "shell"

-- Gives { seconds, output, megabytes } for the best of `runs` runs, or nil unless each exits with `status`.
-- Repeated runs are for commands so short that GNU time would distort them: they have no memory figure.
return function(command, scratch, runs, status)
  local output, times, memory = scratch .. "/output", scratch .. "/times", scratch .. "/memory"
  if not runs then command = ("/usr/bin/time -q -f %%M -o %s %s"):format(shell.quote(memory), command) end
  local _, succeeded = shell.capture(
    ("hyperfine --shell=none --style=none --ignore-failure --runs %d --output %s --export-json %s %s 2>/dev/null")
      :format(runs or 1, shell.quote(output), shell.quote(times), shell.quote(command)))
  if not succeeded then return nil end
  local result = cjson.decode(shell.read(times)).results[1]
  for _, code in ipairs(result.exit_codes) do
    if code ~= status then return nil end
  end
  return {
    seconds = result.min,
    output = shell.read(output),
    megabytes = not runs and tonumber(shell.read(memory)) / 1024 or nil,
  }
end
