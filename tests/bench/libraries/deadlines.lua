-- Keeps connection deadlines in a priority queue with binaryheap. Debian: lua-binaryheap.
local binaryheap = require "binaryheap"

local connections, deadlines = {}, binaryheap.minUnique()
for id = 1, 5000 do
  connections[id] = { id = id, renewals = 0 }
  deadlines:insert(id * 7919 % 5003, connections[id])
end

local checksum = 0
for now = 1, 1000 * (tonumber(arg[1]) or 240) do
  local expired = deadlines:pop()
  checksum = (checksum * 31 + expired.id) % 1000003
  deadlines:insert(now + 5000 + expired.id % 977, expired)
  local active = connections[now * 613 % #connections + 1]
  active.renewals = active.renewals + 1
  deadlines:update(active, now + 3000 + active.renewals)
end
print(checksum, deadlines:size())
