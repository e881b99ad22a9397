-- Compresses text with LZW and Huffman codes and expands it again, in the style of C ported to
-- Lua: state records passed to functions, bytes in arrays, and bits by arithmetic.
local byte, char, floor = string.byte, string.char, math.floor

local function put_bits(writer, value, count)
  writer.pending = writer.pending + value * writer.scale
  for _ = 1, count do writer.scale = writer.scale * 2 end
  while writer.scale >= 256 do
    writer.length = writer.length + 1
    writer.bytes[writer.length] = writer.pending % 256
    writer.pending, writer.scale = floor(writer.pending / 256), floor(writer.scale / 256)
  end
end

local function get_bit(reader)
  if reader.left == 0 then
    reader.position = reader.position + 1
    reader.current, reader.left = reader.bytes[reader.position], 8
  end
  local bit = reader.current % 2
  reader.current, reader.left = floor(reader.current / 2), reader.left - 1
  return bit
end

local function lzw_encode(text)
  local known, next_code, codes, prefix = {}, 256, {}, byte(text, 1)
  for i = 2, #text do
    local key = prefix * 256 + byte(text, i)
    if known[key] then
      prefix = known[key]
    else
      codes[#codes + 1] = prefix
      if next_code < 1024 then known[key], next_code = next_code, next_code + 1 end
      prefix = byte(text, i)
    end
  end
  codes[#codes + 1] = prefix
  return codes
end

local function lzw_decode(codes)
  local phrases, next_code = {}, 256
  for code = 0, 255 do phrases[code] = char(code) end
  local out = { phrases[codes[1]] }
  for i = 2, #codes do
    local previous = out[i - 1]
    out[i] = phrases[codes[i]] or previous .. previous:sub(1, 1)
    phrases[next_code], next_code = previous .. out[i]:sub(1, 1), next_code + 1
  end
  return table.concat(out)
end

local function huffman_tree(codes)
  local counts, leaves, joined = {}, {}, {}
  for i = 1, #codes do counts[codes[i]] = (counts[codes[i]] or 0) + 1 end
  for code, count in pairs(counts) do leaves[#leaves + 1] = { code = code, count = count } end
  table.sort(leaves, function(a, b) return a.count > b.count or a.count == b.count and a.code < b.code end)
  local function lightest()
    if #joined == 0 or #leaves > 0 and leaves[#leaves].count <= joined[1].count then return table.remove(leaves) end
    return table.remove(joined, 1)
  end
  while #leaves + #joined > 1 do
    local zero, one = lightest(), lightest()
    joined[#joined + 1] = { [0] = zero, one, count = zero.count + one.count }
  end
  return lightest()
end

local function assign_bits(node, value, scale, length, book)
  if node.code then
    book[node.code] = { value, length }
  else
    assign_bits(node[0], value, scale * 2, length + 1, book)
    assign_bits(node[1], value + scale, scale * 2, length + 1, book)
  end
  return book
end

local function round_trip(text)
  local codes = lzw_encode(text)
  local tree = huffman_tree(codes)
  local book, writer = assign_bits(tree, 0, 1, 0, {}), { bytes = {}, length = 0, pending = 0, scale = 1 }
  for i = 1, #codes do put_bits(writer, book[codes[i]][1], book[codes[i]][2]) end
  put_bits(writer, 0, 8)

  local reader, read = { bytes = writer.bytes, position = 0, left = 0 }, {}
  for i = 1, #codes do
    local node = tree
    while not node.code do node = node[get_bit(reader)] end
    read[i] = node.code
  end
  assert(lzw_decode(read) == text)
  return writer.length
end

local WORDS = { "the", "fire", "burns", "low", "and", "ash", "settles", "on", "cold", "stone", "again,", "slowly." }
local seed, total = 3, 0
for _ = 1, tonumber(arg[1]) or 36 do
  local words = {}
  for i = 1, 15000 do
    seed = seed * 16807 % 2147483647
    words[i] = WORDS[seed % #WORDS + 1]
  end
  total = total + round_trip(table.concat(words, " "))
end
print(total)
