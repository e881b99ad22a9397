-- In a table with weak keys and values, a string key is freed by the collection that clears it.
local cache = setmetatable({}, { __mode = "kv" })
collectgarbage()
local before = collectgarbage "count"
cache[("k"):rep(1e6)] = {}
cache[("stays"):rep(10)] = 1
collectgarbage()
print(collectgarbage "count" - before < 500) -- expect: true
print(#next(cache), next(cache, (next(cache)))) -- expect: 50	nil
