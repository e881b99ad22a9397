-- Encodes and decodes one large document, and many small messages, with cjson.
local cjson = require "cjson"
local rounds = tonumber(arg[1]) or 12

local orders = {}
for index = 1, 3000 do
  local items = {}
  for item = 1, index % 4 + 1 do items[item] = { sku = "sku-" .. index * item % 500, quantity = item, gift = item == 2 } end
  orders[index] = { id = index, customer = { name = "Customer " .. index, city = "City " .. index % 40 }, items = items,
    note = "Leave it \"by the door\".\nThank you, and mind the dog: number " .. index }
end

local bytes, quantity = 0, 0
for _ = 1, rounds do
  local text = cjson.encode(orders)
  bytes = bytes + #text
  for _, order in ipairs(cjson.decode(text)) do
    local message = cjson.decode(cjson.encode { id = order.id, items = order.items })
    for _, item in ipairs(message.items) do quantity = quantity + item.quantity end
  end
end
print(bytes, quantity)
