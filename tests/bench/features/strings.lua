-- The string and utf8 libraries, apart from patterns: many short calls, and a few on long text.
local time, repeated = require "support.time", require "support.repeated"

local line = "The quick brown fox jumps over the lazy dog"
local greek = "Ξεσκεπάζω την ψυχοφθόρα βδελυγμία"

repeated("byte", 100000, function(i) return line:byte(i % 40 + 1) end)
repeated("byte range", 50000, function(i) return select("#", line:byte(1, i % 16)) end)
repeated("char", 60000, function(i) return #string.char(i % 256, 65, i % 7) end)
repeated("len", 100000, function() return line:len() end)
repeated("sub character", 80000, function(i) return #line:sub(i % 40, i % 40) end)
repeated("sub", 60000, function(i) return #line:sub(i % 20, -(i % 9) - 1) end)
repeated("lower", 40000, function() return #line:lower() end)
repeated("upper", 40000, function() return #line:upper() end)
repeated("reverse", 40000, function() return #line:reverse() end)
repeated("rep", 40000, function(i) return #("ab"):rep(i % 20) end)
repeated("find plain", 60000, function() return line:find("lazy", 1, true) end)
repeated("compare", 100000, function(i) return (i % 2 == 0 and line or greek) < "The quick red" and 1 or 0 end)
repeated("pack", 30000, function(i) return #string.pack("<i4dz", i, i / 3, "tag") end)
repeated("packsize", 50000, function() return string.packsize("<i4di2") end)

local record = string.pack("<i4dz", 7, 2.5, "tag")
repeated("unpack", 40000, function() return (string.unpack("<i4dz", record)) end)

local function sample(a, b) return { a + b, "constant" } end
repeated("dump and load", 2000, function(i) return load(string.dump(sample), "sample", "b")(i, 1)[1] end)
repeated("load", 2000, function(i) return load("local x = ... return x * " .. i .. " + #{ 1, 2 }")(2) end)

time("upper long", 2000000, function(n) return #("x"):rep(n):upper() end)
time("reverse long", 2000000, function(n) return #("x"):rep(n):reverse() end)
time("rep long", 500000, function(n) return #("abc"):rep(n, ", ") end)
time("find plain long", 1000000, function(n) return (string.find(("ab"):rep(n) .. "c", "abc", 1, true)) end)

repeated("utf8.char", 40000, function(i) return #utf8.char(i % 50000, 955) end)
repeated("utf8.codepoint", 60000, function() return utf8.codepoint(greek, 3) end)
repeated("utf8.len", 30000, function() return utf8.len(greek) end)
repeated("utf8.offset", 50000, function(i) return utf8.offset(greek, i % 30 + 1) end)

time("utf8.codes", 3000, function(n)
  local total = 0
  for _, code in utf8.codes(greek:rep(n)) do total = total + code end
  return total
end)

time("load large bytecode", 2000, function(n)
  local parts = { "local rules = {}" }
  for i = 1, n do
    parts[#parts + 1] = ([[
      rules[$] = function(order, limit)
        local total = $.5
        for _, item in ipairs(order) do
          if item.kind == "kind $" and item.price > limit then total = total + item.price * item.count end
        end
        return total, { rule = $, message = "over the limit of " .. limit }
      end]]):gsub("%$", i)
  end
  local bytecode = string.dump(assert(load(table.concat(parts, "\n") .. "\nreturn rules", "=rules")))
  collectgarbage()
  local start = os.clock()
  local rules = assert(load(bytecode, "rules", "b"))()
  local answer = rules[n]({}, 0)
  return answer, os.clock() - start
end)
