-- Numbers to text and back, string.format, and concatenation.
local time, repeated = require "support.time", require "support.repeated"

repeated("tostring integer", 30000, function(i) return #tostring(i * 7919) end)
repeated("tostring float", 15000, function(i) return #tostring(i / 7) end)
repeated("format %d", 30000, function(i) return #("%d items"):format(i) end)
repeated("format %05x", 30000, function(i) return #("%05x"):format(i) end)
repeated("format %.2f", 15000, function(i) return #("%.2f"):format(i / 7) end)
repeated("format %g", 15000, function(i) return #("%.14g"):format(i / 7) end)
repeated("format %s", 30000, function() return #("%s=%-10s|"):format("key", "value") end)
repeated("format %q", 20000, function() return #("%q"):format('say "hello"\n') end)

local integers, floats = { "7", "1234", "-99999", "0x1F" }, { "0.5", "3.14159", "-1e10", "6.02e23" }
repeated("tonumber integer", 60000, function(i) return tonumber(integers[i % 4 + 1]) end)
repeated("tonumber float", 40000, function(i) return tonumber(floats[i % 4 + 1]) end)
repeated("tonumber base", 60000, function() return tonumber("ff3a", 16) end)
repeated("string arithmetic", 40000, function(i) return integers[i % 4 + 1] + 1 end)

local words = { "ash", "coal", "soot", "flame", "a considerably longer piece of text than the others" }
repeated("concat two", 80000, function(i) return #(words[i % 5 + 1] .. words[i % 3 + 1]) end)
repeated("concat five", 50000, function(i) return #("<" .. words[i % 5 + 1] .. " " .. words[i % 3 + 1] .. ">") end)
repeated("concat number", 30000, function(i) return #("key" .. i) end)

time("append in a loop", 4000, function(n)
  local text = ""
  for i = 1, n do text = text .. words[i % 4 + 1] end
  return #text
end)

time("append to a field", 4000, function(n)
  local page = { text = "" }
  for i = 1, n do page.text = page.text .. words[i % 4 + 1] .. " " end
  return #page.text
end)

time("prepend in a loop", 2000, function(n)
  local text = ""
  for i = 1, n do text = words[i % 4 + 1] .. text end
  return #text
end)
