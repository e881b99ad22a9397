-- A token goes round a ring of coroutines, and numbers pass down a chain of coroutines that each
-- filter out the multiples of one prime.
local create, resume, yield, wrap = coroutine.create, coroutine.resume, coroutine.yield, coroutine.wrap

local function ring(members, passes)
  local function member(token)
    while true do token = yield(token - 1) end
  end
  local threads = {}
  for id = 1, members do threads[id] = create(member) end
  local id, token, _ = 0, passes, nil
  repeat
    if id == members then id = 1 else id = id + 1 end
    _, token = resume(threads[id], token)
  until token == 0
  return id
end

local function numbers(limit)
  return wrap(function()
    for n = 2, limit do yield(n) end
  end)
end

local function without_multiples(prime, source)
  return wrap(function()
    for n in source do
      if n % prime ~= 0 then yield(n) end
    end
  end)
end

local function sum_of_primes(limit)
  local source, sum = numbers(limit), 0
  while true do
    local prime = source()
    if not prime then return sum end
    sum = sum + prime
    source = without_multiples(prime, source)
  end
end

local size, total = tonumber(arg[1]) or 150, 0
for _ = 1, 2 * size do total = total + sum_of_primes(400) end
print(ring(503, 30000 * size), total)
