-- Weak values go when their objects do; strings and numbers stay.
local kept = {}
local cache = setmetatable({}, { __mode = "v" })
local function fill() cache[1], cache[2], cache.gone, cache.text, cache.number = kept, {}, {}, ("x"):rep(3), 5 end
fill()
collectgarbage()
print(cache[1] == kept, cache[2], cache.gone, cache.text, cache.number)
-- expect: true	nil	nil	xxx	5
