-- Round trips, the null sentinel, settings and errors.
local cjson, safe = require "cjson", require "cjson.safe"
local records = {}
for index = 1, 2000 do
  records[index] = { id = index, name = "user \"" .. index .. "\"\n", tags = { "a", "é" }, score = index / 8, active = index % 2 == 0 }
end
local text = cjson.encode(records)
local total = 0
for index, record in ipairs(cjson.decode(text)) do
  assert(record.name == records[index].name and record.active == records[index].active and record.tags[2] == "é")
  total = total + record.score
end
print(#text, total)

local document = cjson.decode '{"nothing": null, "list": [1, null, 3], "escape": "\\ud83d\\ude00\\u0000"}'
print(document.nothing == cjson.null, type(cjson.null), cjson.encode(document.list), document.escape:byte(1, -1))
print(pcall(cjson.decode, '{"a": tru}'))
print(pcall(cjson.encode, { print }))
print(pcall(cjson.encode, { [1000] = 1 }))
print(safe.decode "[1,")

local other = cjson.new()
other.encode_sparse_array(true)
other.encode_number_precision(3)
print(other.encode { [1000] = math.pi }, cjson.encode { math.pi })
local cycle = {}
cycle[1] = cycle
print(pcall(other.encode, cycle))
