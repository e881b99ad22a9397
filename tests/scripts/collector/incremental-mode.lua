-- In incremental mode, an automatic collection frees even what has survived earlier ones.
collectgarbage "incremental"
local weak = setmetatable({}, { __mode = "v" })
local old = {}
weak[1] = old
collectgarbage()
old = nil
for _ = 1, 2 do
  local finished = false
  setmetatable({}, { __gc = function() finished = true end })
  repeat local _ = {} until finished
  if not weak[1] then break end
end
print(weak[1]) -- expect: nil
