-- One long chain of nodes, with links across it. No table is large, and the marker has to go deep.
require "support.frames"("graph", 190, function(count)
  local first = { load = { time = 0, id = 1 }, next = false, across = false }
  local node, behind = first, first
  for id = 2, count do
    node.next = { load = { time = 0, id = id }, next = false, across = behind }
    node = node.next
    if id % 3 == 0 then behind = behind.next end
  end
  node.next, first.across = first, node
  return function(id, frame)
    node = node.next
    local before = node.load.time + node.across.load.time
    node.load = { time = frame, id = id }
    return before
  end
end)
