-- Answers questions about sales records with collections driven by callbacks: eager lists, lazy
-- streams built from closures, and a little function composition.
local unpack = table.unpack or unpack

local List = {}
List.__index = List

local function list(items) return setmetatable(items or {}, List) end

function List:each(visit)
  for i = 1, #self do visit(self[i], i) end
  return self
end

function List:map(transform)
  local result = list()
  self:each(function(item, i) result[i] = transform(item) end)
  return result
end

function List:filter(keep)
  local result = list()
  for _, item in ipairs(self) do
    if keep(item) then result[#result + 1] = item end
  end
  return result
end

function List:reduce(total, combine)
  self:each(function(item) total = combine(total, item) end)
  return total
end

function List:flat_map(expand)
  local result = list()
  self:each(function(item)
    expand(item):each(function(inner) table.insert(result, inner) end)
  end)
  return result
end

function List:sum(measure)
  return self:reduce(0, function(total, item) return total + measure(item) end)
end

function List:any(test)
  for _, item in ipairs(self) do
    if test(item) then return true end
  end
  return false
end

function List:max_by(measure)
  return self:reduce(self[1], function(best, item)
    return measure(item) > measure(best) and item or best
  end)
end

function List:partition(test)
  local yes, no = list(), list()
  self:each(function(item) table.insert(test(item) and yes or no, item) end)
  return yes, no
end

function List:group_by(key_of)
  local groups, by_key = list(), {}
  self:each(function(item)
    local key = key_of(item)
    local group = by_key[key]
    if not group then
      group = { key = key, items = list() }
      by_key[key] = group
      groups[#groups + 1] = group
    end
    table.insert(group.items, item)
  end)
  return groups
end

function List:sorted_by(...)
  local keys, copy = { ... }, list { unpack(self) }
  table.sort(copy, function(a, b)
    for _, key_of in ipairs(keys) do
      local left, right = key_of(a), key_of(b)
      if left ~= right then return left < right end
    end
    return false
  end)
  return copy
end

-- A stream wraps a function that gives the next item, or nil at the end.
local Stream = {}
Stream.__index = Stream

local function stream(pull) return setmetatable({ pull = pull }, Stream) end

function List:stream()
  local position = 0
  return stream(function()
    position = position + 1
    return self[position]
  end)
end

local function counting_from(n)
  return stream(function()
    n = n + 1
    return n - 1
  end)
end

function Stream:map(transform)
  local pull = self.pull
  return stream(function()
    local item = pull()
    if item ~= nil then return transform(item) end
  end)
end

function Stream:filter(keep)
  return stream(function()
    for item in self.pull do
      if keep(item) then return item end
    end
  end)
end

function Stream:take(count)
  return stream(function()
    count = count - 1
    if count >= 0 then return self.pull() end
  end)
end

function Stream:zip(other, combine)
  return stream(function()
    local left, right = self.pull(), other.pull()
    if left ~= nil and right ~= nil then return combine(left, right) end
  end)
end

function Stream:collect()
  local result = list()
  for item in self.pull do result[#result + 1] = item end
  return result
end

local function field(name) return function(record) return record[name] end end
local function above(limit) return function(value) return value > limit end end
local function negate(value) return -value end
local function identity(value) return value end

local function pipe(first, ...)
  if select("#", ...) == 0 then return first end
  local rest = pipe(...)
  return function(...) return rest(first(...)) end
end

local REGIONS = { "north", "south", "east", "west", "centre", "islands" }

local function make_order(id)
  local lines = counting_from(1):take(1 + id % 4):map(function(n)
    return { product = "item" .. (id * n * 31) % 53, count = 1 + (id + n) % 7, cents = 199 + id * n % 4000 }
  end)
  return { id = id, customer = id * 7919 % 211, region = REGIONS[id * id % 17 % 6 + 1],
           express = id % 5 == 0, lines = lines:collect() }
end

local function line_value(line) return line.count * line.cents end
local function order_value(order) return order.lines:sum(line_value) end

local function totals(groups, measure)
  return groups
    :map(function(group) return { name = group.key, total = group.items:sum(measure) } end)
    :sorted_by(pipe(field "total", negate), field "name")
end

local function analyse(orders)
  local regions = totals(orders:group_by(field "region"), order_value)
  local products = totals(orders:flat_map(field "lines"):group_by(field "product"), field "count")
  local express, plain = orders:partition(field "express")
  local loyal = orders:group_by(field "customer"):filter(function(group)
    return group.items:any(pipe(order_value, above(50000)))
  end)
  local ranked = plain:stream()
    :map(order_value)
    :filter(above(10000))
    :zip(counting_from(1), function(value, rank) return value % rank end)
    :take(500)
    :collect()
  return regions[1].name, products[1].name, express:max_by(order_value).id, #loyal, ranked:sum(identity)
end

local rounds, checksum = tonumber(arg[1]) or 90, 0
for round = 1, rounds do
  local orders = counting_from(round * 100):map(make_order):take(1500):collect()
  local region, product, biggest, loyal, ranks = analyse(orders)
  checksum = checksum + #region + #product + biggest + loyal + ranks
  if round == rounds then print(region, product, biggest, loyal, ranks) end
end
print(checksum)
