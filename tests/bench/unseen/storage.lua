-- A key-value store: a B-tree of string keys behind a cache of recently used rows, with
-- transactions that can roll back, and scans over ranges.
local ORDER = 16

local function position(keys, key)
  local low, high = 1, #keys + 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    if keys[middle] < key then low = middle + 1 else high = middle end
  end
  return low
end

local function take_upper_half(list)
  local upper = {}
  while #list > ORDER / 2 do table.insert(upper, 1, table.remove(list)) end
  return upper
end

-- A node's key is the greatest under the matching child. Returns a new sibling if the node split.
local function insert(node, key, row)
  local at = position(node.keys, key)
  if not node.leaf then
    at = math.min(at, #node.keys)
    local child = node.items[at]
    local sibling = insert(child, key, row)
    node.keys[at] = child.keys[#child.keys]
    if sibling then
      table.insert(node.keys, at + 1, sibling.keys[#sibling.keys])
      table.insert(node.items, at + 1, sibling)
    end
  elseif node.keys[at] == key then
    node.items[at] = row
  else
    table.insert(node.keys, at, key)
    table.insert(node.items, at, row)
  end
  if #node.keys <= ORDER then return nil end
  node.next = { leaf = node.leaf, keys = take_upper_half(node.keys), items = take_upper_half(node.items), next = node.next }
  return node.next
end

local Store = {}
Store.__index = Store

function Store.open()
  local ring = {}
  ring.newer, ring.older = ring, ring
  return setmetatable({ root = { leaf = true, keys = {}, items = {} }, cache = {}, cached = 0, ring = ring, hits = 0 }, Store)
end

function Store:scan(from)
  local node = self.root
  while not node.leaf do node = node.items[math.min(position(node.keys, from), #node.keys)] end
  local at = position(node.keys, from) - 1
  return function()
    at = at + 1
    if at > #node.keys then node, at = node.next, 1 end
    if node then return node.keys[at], node.items[at] end
  end
end

local function unlink(entry) entry.newer.older, entry.older.newer = entry.older, entry.newer end

function Store:get(key)
  local entry, ring = self.cache[key], self.ring
  if entry then
    self.hits = self.hits + 1
    unlink(entry)
  else
    local found, row = self:scan(key)()
    entry = { key = key, row = found == key and row }
    self.cache[key], self.cached = entry, self.cached + 1
    if self.cached > 500 then
      self.cache[ring.newer.key], self.cached = nil, self.cached - 1
      unlink(ring.newer)
    end
  end
  entry.newer, entry.older = ring, ring.older
  ring.older.newer, ring.older = entry, entry
  return entry.row
end

function Store:put(key, row)
  if self.undo then table.insert(self.undo, { key, self:get(key) }) end
  if self.cache[key] then self.cache[key].row = row end
  local root, sibling = self.root, insert(self.root, key, row)
  if sibling then self.root = { keys = { root.keys[#root.keys], sibling.keys[#sibling.keys] }, items = { root, sibling } } end
end

function Store:transaction(body, ...)
  local undo = {}
  self.undo = undo
  local succeeded = pcall(body, self, ...)
  self.undo = nil
  if not succeeded then
    for i = #undo, 1, -1 do self:put(undo[i][1], undo[i][2]) end
  end
  return succeeded
end

local function transfer(store, from, to, amount)
  for _, change in ipairs { { to, amount }, { from, -amount } } do
    local row = store:get(change[1]) or { balance = 100, version = 0 }
    if row.balance + change[2] < 0 then error({ reason = "overdrawn", key = change[1] }) end
    store:put(change[1], { balance = row.balance + change[2], version = row.version + 1 })
  end
end

local state = 64
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end
local function some_key() return ("user:%05d"):format(random(random(20000))) end

local store, committed, scanned = Store.open(), 0, 0
for i = 1, 100 * (tonumber(arg[1]) or 280) do
  if store:transaction(transfer, some_key(), some_key(), random(120)) then committed = committed + 1 end
  if i % 10 == 0 then
    local left = 30
    for _, row in store:scan(some_key()) do
      scanned, left = scanned + (row and row.balance or 0), left - 1
      if left == 0 then break end
    end
  end
end
print(committed, scanned, store.hits)
