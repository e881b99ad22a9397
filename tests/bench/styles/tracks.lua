-- Processes the GPS tracks of delivery vans: smoothing, great-circle distances, simplification,
-- zones as polygons, a heat map of geohashes, and encoded polylines.
local Geo = { EARTH_RADIUS = 6371000 }

local seed = 20240
local function random(low, high)
  seed = seed * 39373 % 2147483647
  return low + (high - low) * seed / 2147483647
end

function Geo.distance(a, b)
  local north, east = math.rad(b.lat - a.lat), math.rad(b.lon - a.lon)
  local h = math.sin(north / 2) ^ 2 + math.cos(math.rad(a.lat)) * math.cos(math.rad(b.lat)) * math.sin(east / 2) ^ 2
  return 2 * Geo.EARTH_RADIUS * math.asin(math.sqrt(h))
end

-- Metres east and north of an origin; good enough across one city.
function Geo.project(origin, point)
  return math.rad(point.lon - origin.lon) * math.cos(math.rad(origin.lat)) * Geo.EARTH_RADIUS,
    math.rad(point.lat - origin.lat) * Geo.EARTH_RADIUS
end

function Geo.move(from, heading, metres)
  local angle = math.deg(metres / Geo.EARTH_RADIUS)
  return { lat = from.lat + angle * math.cos(heading),
    lon = from.lon + angle * math.sin(heading) / math.cos(math.rad(from.lat)) }
end

function Geo.offTrack(point, from, to)
  local px, py = Geo.project(from, point)
  local tx, ty = Geo.project(from, to)
  local squared = tx * tx + ty * ty
  local along = squared > 0 and math.max(0, math.min(1, (px * tx + py * ty) / squared)) or 0
  return math.sqrt((px - along * tx) ^ 2 + (py - along * ty) ^ 2)
end

function Geo.simplify(track, tolerance)
  local kept = { track[1] }
  local function split(first, last)
    local worst, at = tolerance, nil
    for i = first + 1, last - 1 do
      local off = Geo.offTrack(track[i], track[first], track[last])
      if off > worst then worst, at = off, i end
    end
    if at then
      split(first, at)
      split(at, last)
    else
      kept[#kept + 1] = track[last]
    end
  end
  split(1, #track)
  return kept
end

function Geo.contains(polygon, point)
  local inside, previous = false, polygon[#polygon]
  for _, corner in ipairs(polygon) do
    if (corner.lat > point.lat) ~= (previous.lat > point.lat) then
      local share = (point.lat - corner.lat) / (previous.lat - corner.lat)
      if point.lon < corner.lon + share * (previous.lon - corner.lon) then inside = not inside end
    end
    previous = corner
  end
  return inside
end

local BASE32 = "0123456789bcdefghjkmnpqrstuvwxyz"
function Geo.hash(point, length)
  local ranges, axis, hash = { lat = { -90, 90 }, lon = { -180, 180 } }, "lon", ""
  while #hash < length do
    local digit = 0
    for _ = 1, 5 do
      local range = ranges[axis]
      local middle = (range[1] + range[2]) / 2
      if point[axis] >= middle then digit, range[1] = digit * 2 + 1, middle
      else digit, range[2] = digit * 2, middle end
      axis = axis == "lon" and "lat" or "lon"
    end
    hash = hash .. BASE32:sub(digit + 1, digit + 1)
  end
  return hash
end

function Geo.encode(track)
  local out, last = {}, { lat = 0, lon = 0 }
  for _, point in ipairs(track) do
    for _, axis in ipairs { "lat", "lon" } do
      local value = math.floor(point[axis] * 1e5 + 0.5)
      local delta = value - last[axis]
      last[axis], delta = value, delta < 0 and -2 * delta - 1 or 2 * delta
      while delta >= 32 do
        out[#out + 1], delta = string.char(delta % 32 + 95), math.floor(delta / 32)
      end
      out[#out + 1] = string.char(delta + 63)
    end
  end
  return table.concat(out)
end

-- A Kalman filter that trusts each fix according to its reported accuracy.
local function smooth(fixes)
  local track, lat, lon, variance = {}, fixes[1].lat, fixes[1].lon, 100
  for i, fix in ipairs(fixes) do
    variance = variance + 150
    local gain = variance / (variance + fix.accuracy ^ 2)
    lat, lon, variance = lat + gain * (fix.lat - lat), lon + gain * (fix.lon - lon), (1 - gain) * variance
    track[i] = { lat = lat, lon = lon }
  end
  return track
end

local depot, zones = { lat = 53.38, lon = -1.47 }, {}
for z = 1, 8 do
  local centre, outline = Geo.move(depot, random(0, 2 * math.pi), random(300, 3000)), {}
  for i = 1, 12 do outline[i] = Geo.move(centre, i * math.pi / 6, random(400, 1100)) end
  zones[z] = { outline = outline, entries = 0 }
end

local function drive()
  local fixes, position, heading, speed = {}, depot, random(0, 2 * math.pi), 8
  for i = 1, 600 do
    if random(0, 1) < 0.05 then heading = heading + random(-1.7, 1.7) end
    speed = math.max(0, math.min(14, speed + random(-2, 2)))
    position = Geo.move(position, heading, speed * 4)
    local accuracy = random(3, 25)
    fixes[i] = Geo.move(position, random(0, 2 * math.pi), random(0, accuracy))
    fixes[i].accuracy = accuracy
  end
  return fixes
end

local metres, corners, digest, heat = 0, 0, 0, {}
for _ = 1, tonumber(arg[1]) or 110 do
  local track, within = smooth(drive()), {}
  for i, point in ipairs(track) do
    if i > 1 then metres = metres + Geo.distance(track[i - 1], point) end
    for _, zone in ipairs(zones) do
      local inside = Geo.contains(zone.outline, point)
      if inside and not within[zone] then zone.entries = zone.entries + 1 end
      within[zone] = inside
    end
    local cell = Geo.hash(point, 6)
    heat[cell] = (heat[cell] or 0) + 1
  end
  local outline = Geo.simplify(track, 20)
  local line = Geo.encode(outline)
  corners = corners + #outline
  for i = 1, #line do digest = (digest * 131 + line:byte(i)) % 1000000007 end
end

local cells, entries = {}, {}
for cell in pairs(heat) do cells[#cells + 1] = cell end
table.sort(cells, function(a, b) return heat[a] > heat[b] or heat[a] == heat[b] and a < b end)
for z, zone in ipairs(zones) do entries[z] = zone.entries end
print(("driven %.2f km, %d corners, polylines %d"):format(metres / 1000, corners, digest))
print("zone entries", table.concat(entries, " "))
print("cells", #cells, cells[1], heat[cells[1]])
