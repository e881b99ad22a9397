-- The io and os libraries, on a temporary file.
local time, repeated = require "support.time", require "support.repeated"

local function filled(lines)
  local file = assert(io.tmpfile())
  file:write(("12345 678.5 90\n"):rep(lines))
  file:seek("set")
  return file
end

local function reading(format)
  return function(lines)
    local file <close>, count = filled(lines), 0
    while file:read(format) do count = count + 1 end
    return count
  end
end

time("write", 20000, function(n)
  local file <close> = filled(0)
  for i = 1, n do file:write("line ", i, "\n") end
  return file:seek()
end)

time("read line", 40000, reading "l")
time("read number", 10000, reading "n")
time("read byte", 4000, reading(1))
time("read block", 200000, reading(4096))

time("read all", 200000, function(lines)
  local file <close> = filled(lines)
  return #file:read("a")
end)

time("lines", 40000, function(lines)
  local file <close>, bytes = filled(lines), 0
  for line in file:lines() do bytes = bytes + #line end
  return bytes
end)

local small <close> = filled(100)
repeated("seek", 10000, function(i) return small:seek("set", i % 1000) end)
repeated("open and close", 1500, function() return io.open(arg[0]):close() and 1 end)
repeated("os.clock", 10000, function() return os.clock() >= 0 and 1 end)
repeated("os.time", 3000, function(i) return os.time { year = 2000, month = 1, day = i % 365 } end)
repeated("os.date", 10000, function(i) return #os.date("!%Y-%m-%d %H:%M", i * 1000) end)
