-- Counts cells on microscope slides, as a laboratory script would: a median filter, a Gaussian
-- blur, Otsu's threshold, connected regions, edges, and a dithered thumbnail.
local floor, sqrt, exp, min, max = math.floor, math.sqrt, math.exp, math.min, math.max
local WIDTH, HEIGHT = 160, 120

local state = 31337
local function uniform()
  state = state * 16807 % 2147483647
  return state / 2147483647
end

local function new_image(width, height, pixel)
  local image = { width = width, height = height }
  for y = 1, height do
    local row = {}
    for x = 1, width do row[x] = pixel(x, y) end
    image[y] = row
  end
  return image
end

local function sample(image, x, y)
  return image[min(max(y, 1), image.height)][min(max(x, 1), image.width)]
end

local function make_slide()
  local slide = new_image(WIDTH, HEIGHT, function(x) return 30 + x / 8 + 25 * uniform() end)
  for _ = 1, 40 do
    local cx, cy, radius = uniform() * WIDTH, uniform() * HEIGHT, 2.5 + 5 * uniform()
    for y = max(1, floor(cy - radius)), min(HEIGHT, floor(cy + radius) + 1) do
      for x = max(1, floor(cx - radius)), min(WIDTH, floor(cx + radius) + 1) do
        local depth = 1 - ((x - cx) ^ 2 + (y - cy) ^ 2) / radius ^ 2
        if depth > 0 then slide[y][x] = min(255, slide[y][x] + 160 * sqrt(depth)) end
      end
    end
  end
  for _ = 1, 200 do slide[floor(uniform() * HEIGHT) + 1][floor(uniform() * WIDTH) + 1] = 255 end
  return slide
end

local function despeckle(image)
  local window = {}
  return new_image(image.width, image.height, function(x, y)
    local n = 0
    for dy = -1, 1 do
      for dx = -1, 1 do
        local value, at = sample(image, x + dx, y + dy), n
        while at > 0 and window[at] > value do
          window[at + 1] = window[at]
          at = at - 1
        end
        window[at + 1], n = value, n + 1
      end
    end
    return window[5]
  end)
end

local function blur(image, sigma)
  local reach, kernel, total = math.ceil(2 * sigma), {}, 0
  for i = -reach, reach do
    kernel[i] = exp(-i * i / (2 * sigma * sigma))
    total = total + kernel[i]
  end
  local function pass(source, dx, dy)
    return new_image(source.width, source.height, function(x, y)
      local sum = 0
      for i = -reach, reach do sum = sum + kernel[i] * sample(source, x + i * dx, y + i * dy) end
      return sum / total
    end)
  end
  return pass(pass(image, 1, 0), 0, 1)
end

local function otsu(image)
  local histogram, sum = {}, 0
  for level = 0, 255 do histogram[level] = 0 end
  for _, row in ipairs(image) do
    for _, value in ipairs(row) do
      local level = floor(value)
      histogram[level], sum = histogram[level] + 1, sum + level
    end
  end
  local best, threshold, dark, dark_sum = 0, 0, 0, 0
  for level = 0, 255 do
    dark, dark_sum = dark + histogram[level], dark_sum + level * histogram[level]
    local light = image.width * image.height - dark
    if dark > 0 and light > 0 then
      local spread = dark * light * (dark_sum / dark - (sum - dark_sum) / light) ^ 2
      if spread > best then best, threshold = spread, level end
    end
  end
  return threshold
end

local function find_regions(image, threshold)
  local open = new_image(image.width, image.height, function(x, y) return image[y][x] > threshold end)
  local function fill(region, x, y)
    if not (open[y] and open[y][x]) then return end
    open[y][x] = false
    region.area, region.light = region.area + 1, region.light + image[y][x]
    fill(region, x + 1, y)
    fill(region, x - 1, y)
    fill(region, x, y + 1)
    fill(region, x, y - 1)
  end
  local regions = {}
  for y = 1, image.height do
    for x = 1, image.width do
      if open[y][x] then
        regions[#regions + 1] = { area = 0, light = 0 }
        fill(regions[#regions], x, y)
      end
    end
  end
  return regions
end

local function sharpness(image)
  local sum = 0
  for y = 2, image.height - 1 do
    local above, row, below = image[y - 1], image[y], image[y + 1]
    for x = 2, image.width - 1 do
      local gx = above[x + 1] + 2 * row[x + 1] + below[x + 1] - above[x - 1] - 2 * row[x - 1] - below[x - 1]
      local gy = below[x - 1] + 2 * below[x] + below[x + 1] - above[x - 1] - 2 * above[x] - above[x + 1]
      sum = sum + sqrt(gx * gx + gy * gy)
    end
  end
  return sum / (image.width * image.height)
end

local function thumbnail_dots(image)
  local small = new_image(floor(image.width / 2), floor(image.height / 2), function(x, y)
    return (image[2 * y - 1][2 * x - 1] + image[2 * y - 1][2 * x] + image[2 * y][2 * x - 1] + image[2 * y][2 * x]) / 4
  end)
  local dots = 0
  for y, row in ipairs(small) do
    for x = 1, small.width do
      local excess = row[x]
      if excess >= 128 then dots, excess = dots + 1, excess - 255 end
      if x < small.width then row[x + 1] = row[x + 1] + excess / 2 end
      if y < small.height then small[y + 1][x] = small[y + 1][x] + excess / 2 end
    end
  end
  return dots
end

local cells, area, brightness, focus, dots = 0, 0, 0, 0, 0
for _ = 1, tonumber(arg[1]) or 11 do
  local slide = blur(despeckle(make_slide()), 1.2)
  for _, region in ipairs(find_regions(slide, otsu(slide))) do
    if region.area >= 12 then
      cells, area, brightness = cells + 1, area + region.area, brightness + region.light / region.area
    end
  end
  focus, dots = focus + sharpness(slide), dots + thumbnail_dots(slide)
end
print(string.format("cells %d, area %d, brightness %.3f", cells, area, brightness / cells))
print(string.format("focus %.3f, dots %d", focus, dots))
