-- line_hook.lua OUTPUT SCRIPT [ARG...]: runs a script under a line hook, and writes how often that
-- saw each of its lines, as lcov would.
local output, path = ...
local counts = {}
local function hook(_, line)
  if debug.getinfo(2, "S").source == "@" .. path then counts[line] = (counts[line] or 0) + 1 end
end

-- A new coroutine has no hook.
for _, name in ipairs { "create", "wrap" } do
  local make = coroutine[name]
  coroutine[name] = function(body)
    return make(function(...)
      debug.sethook(hook, "l")
      return body(...)
    end)
  end
end

local main = assert(loadfile(path))
arg = { [0] = path, select(3, ...) }
debug.sethook(hook, "l")
main(table.unpack(arg))
debug.sethook()

local lines = {}
for line in pairs(counts) do lines[#lines + 1] = line end
table.sort(lines)
local file <close> = assert(io.open(output, "w"))
for _, line in ipairs(lines) do file:write("DA:", line, ",", counts[line], "\n") end
