-- Removing the current key mid-traversal is allowed, even across a collection.
local t, removed = {}, 0
for i = 1, 12 do t[i] = true; t["k" .. i] = true end
for k in pairs(t) do
  t[k] = nil
  removed = removed + 1
  collectgarbage()
end
print(removed, next(t))
-- expect: 24	nil
