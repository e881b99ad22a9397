-- The matching engine of a stock exchange: price levels in skip lists, a doubly linked queue of
-- orders at each level, and a ring buffer of recent trades for a moving average.
local seed = 60601
local function draw(n)
  seed = seed * 41358 % 2147483647
  return seed % n + 1
end

local MAX_HEIGHT = 8
local SkipList = {}
SkipList.__index = SkipList

function SkipList.new(before) return setmetatable({ head = { forward = {} }, before = before }, SkipList) end

-- The first node at or after `key`. `path` receives the node before it at each height.
function SkipList:seek(key, path)
  local node = self.head
  for height = MAX_HEIGHT, 1, -1 do
    while node.forward[height] and self.before(node.forward[height].key, key) do node = node.forward[height] end
    if path then path[height] = node end
  end
  return node.forward[1]
end

function SkipList:get(key)
  local node = self:seek(key)
  return node and node.key == key and node.value or nil
end

function SkipList:insert(key, value)
  local path, node = {}, { key = key, value = value, forward = {} }
  self:seek(key, path)
  for height = 1, MAX_HEIGHT do
    node.forward[height], path[height].forward[height] = path[height].forward[height], node
    if draw(3) > 1 then break end
  end
end

function SkipList:delete(key)
  local path = {}
  local node = self:seek(key, path)
  for height = 1, MAX_HEIGHT do
    if path[height].forward[height] == node then path[height].forward[height] = node.forward[height] end
  end
end

local function following(_, node)
  node = node.forward[1]
  if node then return node, node.value end
end
function SkipList:each() return following, self, self.head end

local function moving_average(size)
  local ring, at, sum = {}, 0, 0
  return function(value)
    at = at % size + 1
    sum, ring[at] = sum + value - (ring[at] or 0), value
    return sum / #ring
  end
end

local OPPOSITE = { buy = "sell", sell = "buy" }
local Book = {}
Book.__index = Book

function Book.new(symbol, price)
  return setmetatable({
    symbol = symbol, fair = price, average = price, smooth = moving_average(50),
    buy = SkipList.new(function(a, b) return a > b end),
    sell = SkipList.new(function(a, b) return a < b end),
    orders = {}, trades = 0, turnover = 0, cancelled = 0, killed = 0,
  }, Book)
end

function Book:rest(order)
  local level = self[order.side]:get(order.price)
  if not level then
    level = { price = order.price, volume = 0 }
    self[order.side]:insert(order.price, level)
  end
  order.level, order.previous = level, level.last
  if level.last then level.last.next = order else level.first = order end
  level.last, level.volume = order, level.volume + order.quantity
  self.orders[order.id] = order
end

function Book:unlink(order)
  local level = order.level
  if order.previous then order.previous.next = order.next else level.first = order.next end
  if order.next then order.next.previous = order.previous else level.last = order.previous end
  level.volume = level.volume - order.quantity
  self.orders[order.id] = nil
  if not level.first then self[order.side]:delete(level.price) end
end

function Book:cancel(id)
  if not self.orders[id] then return end
  self:unlink(self.orders[id])
  self.cancelled = self.cancelled + 1
end

local function crosses(order, side, price) return not order.price or not side.before(order.price, price) end

function Book:can_fill(order)
  local side, volume = self[OPPOSITE[order.side]], 0
  for _, level in side:each() do
    if volume >= order.quantity or not crosses(order, side, level.price) then break end
    volume = volume + level.volume
  end
  return volume >= order.quantity
end

function Book:submit(order)
  if order.all_or_none and not self:can_fill(order) then
    self.killed = self.killed + 1
    return
  end
  local side = self[OPPOSITE[order.side]]
  while order.quantity > 0 do
    local _, level = following(side, side.head)
    if not level or not crosses(order, side, level.price) then break end
    local maker = level.first
    local quantity = math.min(order.quantity, maker.quantity)
    order.quantity, maker.quantity = order.quantity - quantity, maker.quantity - quantity
    level.volume = level.volume - quantity
    self.trades, self.turnover = self.trades + 1, self.turnover + quantity * level.price
    self.average = self.smooth(level.price)
    if maker.quantity == 0 then self:unlink(maker) end
  end
  if order.quantity > 0 and order.price then self:rest(order) end
end

local books = { Book.new("ALDR", 12000), Book.new("BRCH", 45000), Book.new("CEDR", 8000), Book.new("DGWD", 23000) }
local routed = {}
for id = 1, 5000 * (tonumber(arg[1]) or 38) do
  local book, kind = books[draw(#books)], draw(20)
  local order = { id = id, side = draw(2) == 1 and "buy" or "sell", quantity = 10 * draw(30) }
  book.fair = book.fair + draw(5) - 3
  if kind > 2 then -- the others are market orders
    local margin = draw(draw(300)) - 25
    order.price = order.side == "buy" and book.fair - margin or book.fair + margin
    order.all_or_none = kind == 3
  end
  book:submit(order)
  local slot = draw(4000) -- each trader withdraws their last order when they place another
  if routed[slot] then routed[slot].book:cancel(routed[slot].id) end
  routed[slot] = { book = book, id = id }
end

for _, book in ipairs(books) do
  local depth = 0
  for _, level in book.buy:each() do depth = depth + level.volume end
  print(string.format("%s trades %d turnover %.0f cancelled %d killed %d bids %d average %.2f",
    book.symbol, book.trades, book.turnover, book.cancelled, book.killed, depth, book.average))
end
