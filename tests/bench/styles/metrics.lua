-- A monitoring agent: it parses lines of a statistics protocol, keeps counters, gauges and
-- histograms by their labels, checks alert rules over recent windows, and writes a text exposition.
local fmt, concat, insert, sort = string.format, table.concat, table.insert, table.sort

local function class(parent)
  local new = setmetatable({}, {
    __index = parent,
    __call = function(self, ...)
      local object = setmetatable({}, self)
      object:init(...)
      return object
    end,
  })
  new.__index = new
  return new
end

local Series = class()
function Series:init(name, labels) self.name, self.labels, self.value, self.history = name, labels, 0, {} end
function Series:sample() return self.value end
function Series:expose(out) insert(out, fmt("%s{%s} %d", self.name, self.labels, self.value)) end

function Series:flush()
  insert(self.history, self:sample())
  if #self.history > 12 then table.remove(self.history, 1) end
end

local Counter = class(Series)
function Counter:record(value, rate) self.value = self.value + value / rate end

local Gauge = class(Series)
function Gauge:record(value) self.value = value end

local Histogram = class(Series)
Histogram.bounds = { 5, 10, 25, 50, 100, 250, 500, math.huge }

function Histogram:init(...)
  Series.init(self, ...)
  self.buckets, self.recent = {}, {}
end

function Histogram:record(value)
  self.value = self.value + value
  insert(self.recent, value)
  for i, bound in ipairs(self.bounds) do
    if value <= bound then self.buckets[i] = (self.buckets[i] or 0) + 1 end
  end
end

function Histogram:sample()
  local recent = self.recent
  self.recent = {}
  sort(recent)
  return recent[math.ceil(#recent * 0.9)] or 0
end

function Histogram:expose(out)
  for i, bound in ipairs(self.bounds) do
    local limit = bound == math.huge and "+Inf" or tostring(bound)
    insert(out, self.name .. "_bucket{" .. self.labels .. ',le="' .. limit .. '"} ' .. (self.buckets[i] or 0))
  end
  Series.expose(self, out)
end

local KINDS = { c = Counter, g = Gauge, ms = Histogram }
local Registry = class()
function Registry:init() self.series, self.rejected = {}, 0 end

local function canonical_labels(tags)
  local labels = {}
  for key, value in tags:gmatch("([%w_]+):([^,]+)") do insert(labels, fmt("%s=%q", key, value)) end
  sort(labels)
  return concat(labels, ",")
end

function Registry:parse(line)
  local name, text, kind, rest = line:match("^([%w._]+):([^|]+)|(%a+)(.*)$")
  local value = tonumber(text or "")
  if not value or not KINDS[kind] then return nil, "malformed line: " .. line end
  name = name:gsub("%.", "_")
  local labels = canonical_labels(rest:match("|#(.*)") or "")
  local key = name .. "|" .. labels
  local series = self.series[key]
  if not series then
    series = KINDS[kind](name, labels)
    self.series[key] = series
  end
  series:record(value, tonumber(rest:match("|@([%d.]+)") or 1))
  return true
end

function Registry:receive(packet)
  for line in packet:gmatch("[^\n]+") do
    if not self:parse(line) then self.rejected = self.rejected + 1 end
  end
end

function Registry:sorted()
  local keys, i = {}, 0
  for key in pairs(self.series) do keys[#keys + 1] = key end
  sort(keys)
  return function()
    i = i + 1
    return self.series[keys[i]]
  end
end

local functions = {
  increase = function(history) return history[#history] - history[1] end,
  average = function(history)
    local sum = 0
    for _, value in ipairs(history) do sum = sum + value end
    return sum / #history
  end,
}

local rules = {
  { series = "^http_latency", over = "average", above = 280, text = "$name is slow for $labels" },
  { series = "^http_requests", over = "increase", above = 90, text = "heavy traffic on $labels" },
  { series = "depth$", over = "average", above = 55, text = "$name is backing up ($labels)" },
}

local seed = 1234
local function roll(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local routes, zones = { "/", "/cart", "/login", "/search", "/api/items" }, { "east", "west", "north" }
local function packet()
  local route, zone = routes[roll(5)], zones[roll(3)]
  return concat({
    fmt("http.requests:1|c|@0.5|#route:%s,zone:%s,status:%d", route, zone, roll(9) == 1 and 500 or 200),
    fmt("http.latency:%d|ms|#zone:%s,route:%s", roll(20) * roll(25), zone, route),
    roll(25) == 1 and "queue.depth:oops|g" or "queue.depth:" .. roll(100) .. "|g|#worker:w" .. roll(12),
  }, "\n")
end

local registry, alerts, bytes = Registry(), {}, 0
for _ = 1, 4 * (tonumber(arg[1]) or 170) do
  for _ = 1, 80 do registry:receive(packet()) end
  local out = {}
  for series in registry:sorted() do
    series:flush()
    series:expose(out)
    for _, rule in ipairs(rules) do
      if series.name:find(rule.series) and functions[rule.over](series.history) > rule.above then
        insert(alerts, (rule.text:gsub("%$(%a+)", series)))
      end
    end
  end
  bytes = bytes + #concat(out, "\n")
end
print(registry.rejected, #alerts, bytes, alerts[#alerts])
