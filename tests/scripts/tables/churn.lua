-- Keys that come and go, in a record, a dictionary and a queue.
local record = { a = 1, b = 2, c = 3 }
for i = 1, 20 do
  record.b = nil
  record["extra" .. i], record["extra" .. i - 1] = i, nil
  record.b = i
end
local count = 0
for _ in pairs(record) do count = count + 1 end
print(count, record.a, record.b, record.extra19, record.extra20)
-- expect: 4	1	20	nil	20
local queue = {}
for i = 1, 300 do queue[i], queue[i - 3] = i, nil end
print(queue[297], queue[298], queue[300], queue[1])
-- expect: nil	298	300	nil
