-- ember.json, beside lua-cjson on lua5.4.
local time, repeated = require "support.time", require "support.repeated"
local on_ember, json = pcall(require, "ember.json")
if not on_ember then json = require "cjson" end

local function array_of(n, make)
  local items = {}
  for i = 1, n do items[i] = make(i) end
  return items
end

local function order(i)
  return {
    id = i,
    customer = { name = "customer " .. i % 997, vip = i % 7 == 0 },
    lines = { { item = "sku-" .. i % 101, count = i % 5, price = i % 800 / 8 } },
    note = json.null,
  }
end

local documents = {
  { "records", 2000, order },
  { "integers", 20000, function(i) return i * 7919 % 1000003 end },
  { "floats", 20000, function(i) return i % 5000 / 8 + 0.0625 end },
  { "text", 3000, function(i) return ("plain words, then more "):rep(i % 16) end },
  { "escapes", 3000, function(i) return ('a "quoted" line, déjà vu\n'):rep(i % 16) end },
}

for _, document in ipairs(documents) do
  local name, size, make = table.unpack(document)
  time("json.encode " .. name, size, function(n)
    local value = array_of(n, make)
    local start = os.clock()
    local text = json.encode(value)
    return text:sub(-1), os.clock() - start
  end)
  time("json.decode " .. name, size, function(n)
    local text = json.encode(array_of(n, make))
    collectgarbage()
    local start = os.clock()
    local value = json.decode(text)
    return #value, os.clock() - start
  end)
end

local small = { allowed = true, reasons = { "replicas", "image" } }
local small_text = json.encode(small)
repeated("json.encode small", 10000, function() return #json.encode(small) end)
repeated("json.decode small", 10000, function() return #json.decode(small_text).reasons end)
