-- Throughput and the longest pause while rows are replaced in a heap of about 100 MB, then 1 GB
-- (as lua5.4 counts it). This one takes many seconds.
local time = require "support.time"

local function make_row(i) return { id = i, tags = { i, i + 1 }, weight = i / 2 } end

local longest_pause = {}

time("large heap", 400000, function(count)
  local rows, longest = {}, 0
  for i = 1, count do rows[i] = make_row(i) end
  local before = os.clock()
  for batch = 0, count // 100 - 1 do
    for i = batch * 100 + 1, batch * 100 + 100 do rows[i * 7919 % count + 1] = make_row(i) end
    local now = os.clock()
    longest, before = math.max(longest, now - before), now
  end
  longest_pause[count] = longest
  return rows[1].id
end)

time("large heap pause", 400000, function(count) return count, longest_pause[count] end)
