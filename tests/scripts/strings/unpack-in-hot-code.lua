-- Compiled code reads the numbers of a constant format itself.
local record = "\x81\x82\x83\x84\x85\x86\x87\x88\x09\x0a"
local function row(...) return table.concat({ ... }, " ") end
local little, big, float, short
for i = 1, 200 do
  little = row(string.unpack("<bBhHi4", record)) .. " " .. row(string.unpack("<I4xi1", record, 2))
  big = row(string.unpack(">hHi4", record)) .. " " .. row(string.unpack(">I4", record)) .. " " .. row(string.unpack(">j", record, 3))
  float = row(string.unpack(">d<d", "\x3f\xf8\0\0\0\0\0\0\0\0\0\0\0\0\x04\xc0"))
  short = select(2, pcall(function() local n = string.unpack("<i4", record, i < 190 and i % 7 + 1 or i < 195 and -4 or 8) return n end))
end
print(little) -- expect: -127 130 -31613 34437 168396935 11 2240054146 -121 8
print(big) -- expect: -32382 33668 -2054781048 9 2172814212 5 -8969897744969234166 11
print(float) -- expect: 1.5 -2.5 17
print((short:match "data string too short")) -- expect: data string too short
