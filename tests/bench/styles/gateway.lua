-- A web gateway under traffic: raw requests are parsed and pass through middleware that logs,
-- authenticates, limits each client's rate, caches responses and routes to a handler.
local function url_decode(text)
  return (text:gsub("%+", " "):gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local function parse_request(raw, now)
  local method, target, rest = raw:match("^(%u+) (%S+) HTTP/1%.1\r\n()")
  local path, query = target:match("^([^?]*)%??(.*)")
  local request = { method = method, path = path, query = {}, headers = {}, time = now }
  for key, value in query:gmatch("([^&=]+)=([^&]*)") do request.query[key] = url_decode(value) end
  for name, value in raw:sub(rest):gmatch("([%w-]+): ([^\r]*)\r\n") do request.headers[name:lower()] = value end
  return request
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

local function encode(fields)
  local parts = {}
  for i, key in ipairs(sorted_keys(fields)) do parts[i] = key .. "=" .. tostring(fields[key]) end
  return table.concat(parts, "&")
end

local function respond(status, fields) return { status = status, body = encode(fields) } end

local Cache = {}
Cache.__index = Cache

function Cache.new(options)
  local ring = {}
  ring.newer, ring.older = ring, ring
  return setmetatable({ entries = {}, ring = ring, free = options.capacity, ttl = options.ttl, hits = 0 }, Cache)
end

function Cache:_attach(entry)
  entry.older, entry.newer = self.ring.older, self.ring
  entry.older.newer, self.ring.older = entry, entry
  self.entries[entry.key], self.free = entry, self.free - 1
end

function Cache:_detach(entry)
  entry.older.newer, entry.newer.older = entry.newer, entry.older
  self.entries[entry.key], self.free = nil, self.free + 1
end

function Cache:get(key, now)
  local entry = self.entries[key]
  if not entry then return nil, "absent" end
  self:_detach(entry)
  if entry.expires <= now then return nil, "expired" end
  self:_attach(entry)
  self.hits = self.hits + 1
  return entry.value
end

function Cache:add(key, value, now)
  if self.free == 0 then self:_detach(self.ring.newer) end
  self:_attach({ key = key, value = value, expires = now + self.ttl })
end

local function access_log(totals)
  return function(request, proceed)
    local response = proceed(request)
    local line = string.format("%d %s %s %s %d", request.time, request.client or "-", request.method,
      request.path, response.status)
    local total = totals[response.status] or { count = 0, bytes = 0 }
    total.count, total.bytes = total.count + 1, total.bytes + #line + #response.body
    totals[response.status] = total
    return response
  end
end

local function authenticate(request, proceed)
  request.client = (request.headers.authorization or ""):match("^Bearer (%w+)$")
  if not request.client then return respond(401, { error = "no token" }) end
  return proceed(request)
end

local function rate_limit(options)
  local buckets = {}
  return function(request, proceed)
    local bucket = buckets[request.client] or { tokens = options.burst, updated = request.time }
    buckets[request.client] = bucket
    bucket.tokens = math.min(options.burst, bucket.tokens + (request.time - bucket.updated) / options.interval)
    bucket.updated = request.time
    if bucket.tokens < 1 then
      return respond(429, { error = "slow down", retry = math.ceil((1 - bucket.tokens) * options.interval) })
    end
    bucket.tokens = bucket.tokens - 1
    return proceed(request)
  end
end

local function caching(cache)
  return function(request, proceed)
    if request.method ~= "GET" then return proceed(request) end
    local key = request.path .. "?" .. encode(request.query)
    local response = cache:get(key, request.time)
    if not response then
      response = proceed(request)
      if response.status == 200 then cache:add(key, response, request.time) end
    end
    return response
  end
end

local routes = { children = {} }

local function route(method, path, handler)
  local node = routes
  for segment in path:gmatch("[^/]+") do
    local parameter = segment:match("^:(.+)")
    local key = parameter and "*" or segment
    node.children[key] = node.children[key] or { children = {}, parameter = parameter }
    node = node.children[key]
  end
  node[method] = handler
end

local function dispatch(request)
  local node, parameters = routes, {}
  for segment in request.path:gmatch("[^/]+") do
    node = node.children[segment] or node.children["*"]
    if not node then return respond(404, { path = request.path }) end
    if node.parameter then parameters[node.parameter] = tonumber(segment) or segment end
  end
  if not node[request.method] then return respond(405, { method = request.method }) end
  local ok, result = pcall(node[request.method], parameters, request.query)
  return ok and respond(200, result) or respond(400, { error = result })
end

local function chain(middleware, ...)
  if not ... then return middleware end
  local proceed = chain(...)
  return function(request) return middleware(request, proceed) end
end

local loans = {}
route("GET", "/books/:id", function(p) return { id = p.id, title = "Volume " .. p.id, lent = loans[p.id] ~= nil } end)
route("GET", "/search", function(_, query) return { terms = query.q:upper(), page = tonumber(query.page) or 1 } end)
route("DELETE", "/books/:id/loan", function(p)
  loans[p.id] = nil
  return { returned = p.id }
end)
route("POST", "/books/:id/loan", function(p, query)
  if loans[p.id] then error("already lent", 0) end
  loans[p.id] = tonumber(query.days)
  return { id = p.id, days = loans[p.id] }
end)

local seed = 4433
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local function popular(n) return random(random(random(n))) end

local TARGETS = {
  "GET /books/%d", "GET /books/%d", "GET /books/%d?lang=en&view=full", "GET /search?q=sea+%%26+sky+%d&page=2",
  "GET /search?q=caf%%65+%d", "POST /books/%d/loan?days=14", "DELETE /books/%d/loan", "GET /authors/%d", "PUT /books/%d",
}

local totals, cache = {}, Cache.new({ capacity = 400, ttl = 5000 })
local serve = chain(access_log(totals), authenticate, rate_limit({ burst = 8, interval = 64 }), caching(cache), dispatch)

local now = 0
for _ = 1, 1000 * (tonumber(arg[1]) or 100) do
  now = now + random(4)
  local raw = TARGETS[random(#TARGETS)]:format(popular(2000)) .. " HTTP/1.1\r\nHost: library.example\r\nAccept: */*\r\n"
  if random(30) > 1 then raw = raw .. "Authorization: Bearer reader" .. popular(300) .. "\r\n" end
  serve(parse_request(raw .. "\r\n", now))
end

for _, status in ipairs(sorted_keys(totals)) do print(status, totals[status].count, totals[status].bytes) end
print("cache hits", cache.hits)
