-- A weak key's value keeps other keys alive only while its own key is reachable.
local links = setmetatable({}, { __mode = "k" })
local function chain(length)
  local key = {}
  for _ = 1, length do
    local earlier = {}
    links[earlier], key = { key, earlier }, earlier
  end
  return key
end
local function count()
  collectgarbage()
  local n = 0
  for _ in pairs(links) do n = n + 1 end
  return n
end
local holder = {}
local function start() holder.head = chain(10) end
start()
print(count())
-- expect: 10
holder.head = nil
print(count())
-- expect: 0
