-- The table and key of a target use the values from before the statement.
local slot, box = 7, {}
box[slot], slot = "kept", 8
print(box[7], box[8], slot)
-- expect: kept	nil	8
local node = {}
local first = node
node, node.tag = {}, "old"
print(first.tag, node.tag)
-- expect: old	nil
