-- Pattern matching, on short subjects and on long ones.
local time, repeated = require "support.time", require "support.repeated"

local entry = '2024-03-09 12:30:45 GET /shop/items?id=42 200 "agent (x11; (linux))"'
local sentence = "  it was the best of times, it was the worst of times\n"

repeated("find class", 20000, function() return entry:find("%u+") end)
repeated("find set", 20000, function() return entry:find('[?"]') end)
repeated("find anchored", 50000, function(i) return entry:find("^%d+", i % 12 + 1) or 0 end)
repeated("find absent", 10000, function() return entry:find("x%d%d%d") or 0 end)
repeated("match captures", 20000, function() return #entry:match("(%d+)-(%d+)-(%d+) (%S+)") end)
repeated("match trim", 8000, function() return #sentence:match("^%s*(.-)%s*$") end)
repeated("match balance", 10000, function() return #entry:match("%b()") end)
repeated("match backtrack", 10000, function() return #entry:match("(.*)/(.*)%?") end)
repeated("match back-reference", 8000, function() return #entry:match("([\"'])(.-)%1") end)
repeated("gsub short", 8000, function() return #entry:gsub("%s", "_") end)

local function count_matches(pattern)
  return function(n)
    local count = 0
    for _ in sentence:rep(n):gmatch(pattern) do count = count + 1 end
    return count
  end
end

local function replace(pattern, replacement)
  return function(n) return #sentence:rep(n):gsub(pattern, replacement) end
end

time("gmatch words", 4000, count_matches "%a+")
time("gmatch lines", 10000, count_matches "([^\n]*)\n")
time("gmatch characters", 2000, count_matches ".")
time("gsub literal", 6000, replace("times", "days"))
time("gsub captures", 4000, replace("(%a+) (%a+)", "%2 %1"))
time("gsub table", 4000, replace("%a+", { best = "worst", worst = "best" }))
time("gsub function", 3000, replace("%a+", function(word) return word .. "!" end))
time("gsub frontier", 4000, replace("%f[%a]%a", string.upper))
