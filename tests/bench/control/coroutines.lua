-- Coroutine switches: generators in a pipeline, a walk that yields from deep recursion, and many
-- short tasks taking turns.
local wrap, yield = coroutine.wrap, coroutine.yield

local function numbers(limit)
  return wrap(function()
    for i = 1, limit do yield(i) end
  end)
end

local function without_multiples(source, divisor)
  return wrap(function()
    for n in source do
      if n % divisor ~= 0 then yield(n) end
    end
  end)
end

local function leaves(depth, label)
  if depth == 0 then return yield(label) end
  leaves(depth - 1, label * 2)
  leaves(depth - 1, label * 2 + 1)
end

local function take_turns(count)
  local ready, work = {}, 0
  for id = 1, count do
    ready[id] = coroutine.create(function(amount)
      for _ = 1, id % 20 do amount = amount + yield(amount % 7) end
      return amount
    end)
  end
  while #ready > 0 do
    local waiting = {}
    for _, task in ipairs(ready) do
      local _, result = coroutine.resume(task, 3)
      work = work + result
      if coroutine.status(task) == "suspended" then waiting[#waiting + 1] = task end
    end
    ready = waiting
  end
  return work
end

local total = 0
for _ = 1, tonumber(arg[1]) or 60 do
  for n in without_multiples(without_multiples(numbers(20000), 3), 5) do total = total + n end
  for label in wrap(function() leaves(14, 1) end) do total = total + label end
  total = total + take_turns(2000)
end
print(total)
