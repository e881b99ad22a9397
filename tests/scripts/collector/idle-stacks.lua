-- A coroutine that once went deep, and now waits, gives its stacks back and can go deep again.
local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
local function worker(job)
  local total = 0
  local function add(n) total = total + n end
  while true do
    add(depth(job))
    job = coroutine.yield(total)
  end
end
local pool = {}
for i = 1, 5 do
  pool[i] = coroutine.wrap(worker)
  pool[i](20)
end
collectgarbage()
local before = collectgarbage "count"
for i = 1, 5 do pool[i](3000) end
for _ = 1, 15 do collectgarbage() end
print(collectgarbage "count" - before < 200) -- expect: true
print(pool[1](3000), pool[5](1)) -- expect: 6020	3021
