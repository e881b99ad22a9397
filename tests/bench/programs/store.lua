-- An in-memory database under a mixed load: rows in a balanced tree, an index by e-mail address
-- and a cache of recent rows. The heap is large, and old objects keep pointing to new ones.

-- An ordered map, as an AVL tree. Objects here are closures over their private state.
local function new_ordered_map()
  local root, count = nil, 0
  local map = {}

  local function height(node) return node and node.height or 0 end

  local function measure(node)
    node.height = 1 + math.max(height(node.left), height(node.right))
    return node
  end

  local function rotate_left(node)
    local top = node.right
    node.right = top.left
    top.left = measure(node)
    return measure(top)
  end

  local function rotate_right(node)
    local top = node.left
    node.left = top.right
    top.right = measure(node)
    return measure(top)
  end

  local function balance(node)
    local tilt = height(node.left) - height(node.right)
    if tilt > 1 then
      if height(node.left.left) < height(node.left.right) then node.left = rotate_left(node.left) end
      return rotate_right(node)
    elseif tilt < -1 then
      if height(node.right.right) < height(node.right.left) then node.right = rotate_right(node.right) end
      return rotate_left(node)
    end
    return measure(node)
  end

  local function insert(node, key, value)
    if not node then
      count = count + 1
      return { key = key, value = value, height = 1 }
    elseif key < node.key then
      node.left = insert(node.left, key, value)
    elseif key > node.key then
      node.right = insert(node.right, key, value)
    else
      node.value = value
    end
    return balance(node)
  end

  local function remove(node, key)
    if not node then return nil end
    if key < node.key then
      node.left = remove(node.left, key)
    elseif key > node.key then
      node.right = remove(node.right, key)
    elseif node.left and node.right then
      local successor = node.right
      while successor.left do successor = successor.left end
      node.key, node.value = successor.key, successor.value
      node.right = remove(node.right, successor.key)
    else
      count = count - 1
      return node.left or node.right
    end
    return balance(node)
  end

  local function visit_range(node, low, high, visit)
    if not node then return end
    if low < node.key then visit_range(node.left, low, high, visit) end
    if low <= node.key and node.key <= high then visit(node.value) end
    if node.key < high then return visit_range(node.right, low, high, visit) end
  end

  -- Builds the tree from values whose keys are already in order.
  local function build(values, key_of, first, last)
    if first > last then return nil end
    local middle = math.floor((first + last) / 2)
    return measure {
      key = key_of(values[middle]),
      value = values[middle],
      left = build(values, key_of, first, middle - 1),
      right = build(values, key_of, middle + 1, last),
    }
  end

  function map.get(key)
    local node = root
    while node and node.key ~= key do
      if key < node.key then node = node.left else node = node.right end
    end
    return node and node.value
  end

  function map.load(values, key_of) root, count = build(values, key_of, 1, #values), #values end
  function map.set(key, value) root = insert(root, key, value) end
  function map.remove(key) root = remove(root, key) end
  function map.range(low, high, visit) visit_range(root, low, high, visit) end
  function map.size() return count, height(root) end
  return map
end

-- Keeps the `capacity` most recently used values, in a ring with a sentinel.
local function new_cache(capacity)
  local ring, links, size = {}, {}, 0
  local cache = { hits = 0 }
  ring.newer, ring.older = ring, ring

  local function unlink(link) link.newer.older, link.older.newer = link.older, link.newer end

  local function make_newest(link)
    link.newer, link.older = ring, ring.older
    ring.older.newer = link
    ring.older = link
  end

  function cache.forget(key)
    if not links[key] then return end
    unlink(links[key])
    links[key], size = nil, size - 1
  end

  function cache.fetch(key, load)
    local link = links[key]
    if link then
      cache.hits = cache.hits + 1
      unlink(link)
    else
      if size == capacity then cache.forget(ring.newer.key) end
      link = { key = key, value = load(key) }
      links[key], size = link, size + 1
    end
    make_newest(link)
    return link.value
  end

  return cache
end

local function address_of(id) return "user" .. id .. "@example.org" end

local function make_row(id)
  return { id = id, address = address_of(id), balance = id % 1000, history = { id % 7, id % 11 } }
end

local size = tonumber(arg[1]) or 100
local row_count, operation_count = size * 2000, size * 600
local rows, by_address, cache = new_ordered_map(), {}, new_cache(2000)

do
  local initial = {}
  for i = 1, row_count do
    local row = make_row(i * 2)
    initial[i], by_address[row.address] = row, row
  end
  rows.load(initial, function(row) return row.id end)
end

local total = 0
local operations = {}

function operations.create(id)
  local row = make_row(id)
  rows.set(id, row)
  by_address[row.address] = row
  cache.forget(id)
end

function operations.delete(id)
  rows.remove(id)
  by_address[address_of(id)] = nil
  cache.forget(id)
end

function operations.read(id)
  local row = cache.fetch(id % 5000, rows.get)
  if row then total = total + row.balance end
end

function operations.deposit(id)
  local row = by_address[address_of(id)]
  if not row then return end
  row.balance = row.balance + 5
  row.history = { row.balance, row.history[1] }
end

function operations.scan(id)
  rows.range(id, id + 20, function(row) total = total + row.history[1] end)
end

local MIX = { "read", "deposit", "read", "create", "read", "scan", "deposit", "read", "delete" }
local seed = 4242
for step = 1, operation_count do
  seed = seed * 16807 % 2147483647
  operations[MIX[step % #MIX + 1]](seed % (row_count * 2))
end
print(total, cache.hits, rows.size())
