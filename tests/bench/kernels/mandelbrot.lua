-- Draws the Mandelbrot set as a bitmap, eight pixels to a byte, with all its work at the top level.
local unpack = table.unpack or unpack
local width = 32 * (tonumber(arg[1]) or 34)
local step, rows = 2 / width, {}

for y = 0, width - 1 do
  local ci, bytes = y * step - 1, {}
  for left = 0, width - 1, 8 do
    local bits = 0
    for x = left, left + 7 do
      local cr = x * step - 1.5
      local zr, zi, zr2, zi2 = 0, 0, 0, 0
      bits = bits + bits + 1
      for _ = 1, 50 do
        zi = 2 * zr * zi + ci
        zr = zr2 - zi2 + cr
        zr2, zi2 = zr * zr, zi * zi
        if zr2 + zi2 > 4.0 then
          bits = bits - 1
          break
        end
      end
    end
    bytes[#bytes + 1] = bits
  end
  rows[#rows + 1] = string.char(unpack(bytes))
end

local image, checksum = table.concat(rows), 0
for i = 1, #image do checksum = (checksum * 31 + image:byte(i)) % 1000000007 end
print(#image, checksum)
