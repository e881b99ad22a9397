-- An image in a flat array is blurred by a 5 by 5 kernel, and its edges are found by Sobel's.
local size = tonumber(arg[1]) or 30
local width, height, state = math.min(200, 16 * size), math.min(120, 12 * size), 11
local weights = { 1, 4, 6, 4, 1 }
local image, blurred, edges = {}, {}, 0
for round = 1, size do
  for i = 1, width * height do
    state = state * 16807 % 2147483647
    image[i], blurred[i] = (state % 64 + i * round % 192) / 255, 0.0
  end
  for y = 2, height - 3 do
    for x = 3, width - 2 do
      local sum = 0.0
      for dy = -2, 2 do
        for dx = -2, 2 do sum = sum + weights[dy + 3] * weights[dx + 3] * image[(y + dy) * width + x + dx] end
      end
      blurred[y * width + x] = sum / 256
    end
  end
  for at = width + 2, width * (height - 1) - 1 do
    local corners, others = blurred[at + width + 1] - blurred[at - width - 1], blurred[at - width + 1] - blurred[at + width - 1]
    local across = corners + others + 2 * (blurred[at + 1] - blurred[at - 1])
    local down = corners - others + 2 * (blurred[at + width] - blurred[at - width])
    if math.sqrt(across * across + down * down) > 0.5 then edges = edges + 1 end
  end
end
print(edges)
