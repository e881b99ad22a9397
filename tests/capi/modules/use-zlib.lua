-- Compresses and expands in pieces, through streams that are C closures.
local zlib = require "zlib"
local lines = {}
for index = 1, 20000 do lines[index] = ("%d squared is %d\n"):format(index, index * index) end
local text = table.concat(lines)

local deflate, pieces = zlib.deflate(zlib.BEST_SPEED), {}
for _, line in ipairs(lines) do pieces[#pieces + 1] = deflate(line) end
local last, finished, bytes_in = deflate("", "finish")
local packed = table.concat(pieces) .. last
print(finished, bytes_in == #text, #packed < #text // 2)

local inflate, expanded = zlib.inflate(), ""
for offset = 1, #packed, 1000 do expanded = expanded .. inflate(packed:sub(offset, offset + 999)) end
print(expanded == text, zlib.inflate()(packed) == text)
print(zlib.crc32()(text), zlib.adler32()("Ember"))
print(pcall(zlib.inflate(), "not compressed"))
print(pcall(deflate, "after the end"))
