-- collectgarbage reports memory, stops and restarts, and remembers its mode.
print(collectgarbage(), math.type(collectgarbage("count")), collectgarbage("isrunning"))
-- expect: 0	float	true
collectgarbage("stop")
print(collectgarbage("isrunning"))
-- expect: false
collectgarbage("restart")
collectgarbage("incremental")
print(collectgarbage("isrunning"), collectgarbage("generational"), collectgarbage("incremental"))
-- expect: true	incremental	generational
local before, holder = collectgarbage("count"), {}
local function fill() holder.text = ("x"):rep(1 << 20) end
fill()
local during = collectgarbage("count")
holder.text = nil
collectgarbage()
print(during - before > 900, during - collectgarbage("count") > 900)
-- expect: true	true
