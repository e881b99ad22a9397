-- Integer loops over arrays: a sieve, edit distance, a knapsack, the Game of Life, long arithmetic.
local function count_primes(limit)
  local composite, count = {}, 0
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      count = count + 1
      for multiple = i * 2, limit, i do composite[multiple] = true end
    end
  end
  return count
end

local function edit_distance(a, b)
  local previous, current = {}, {}
  for j = 0, #b do previous[j] = j end
  for i = 1, #a do
    current[0] = i
    for j = 1, #b do
      local cost = a[i] == b[j] and 0 or 1
      current[j] = math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + cost)
    end
    previous, current = current, previous
  end
  return previous[#b]
end

local function knapsack(weights, values, capacity)
  local best = {}
  for room = 0, capacity do best[room] = 0 end
  for item = 1, #weights do
    local weight, value = weights[item], values[item]
    for room = capacity, weight, -1 do
      local packed = best[room - weight] + value
      if packed > best[room] then best[room] = packed end
    end
  end
  return best[capacity]
end

local function life(cells, size, generations)
  local alive
  for _ = 1, generations do
    local following = {}
    alive = 0
    for y = 0, size - 1 do
      for x = 0, size - 1 do
        local around = 0
        for dy = -1, 1 do
          for dx = -1, 1 do around = around + cells[(y + dy) % size * size + (x + dx) % size + 1] end
        end
        local index = y * size + x + 1
        following[index] = (around == 3 or (around == 4 and cells[index] == 1)) and 1 or 0
        alive = alive + following[index]
      end
    end
    cells = following
  end
  return alive
end

local function factorial_limbs(n)
  local limbs = { 1 }
  for factor = 2, n do
    local carry = 0
    for i = 1, #limbs do
      local product = limbs[i] * factor + carry
      limbs[i], carry = product % 10000, math.floor(product / 10000)
    end
    if carry > 0 then limbs[#limbs + 1] = carry end
  end
  return limbs
end

local function noise(length, range, seed)
  local values = {}
  for i = 1, length do
    seed = seed * 48271 % 2147483647
    values[i] = seed % range
  end
  return values
end

local total = 0
for round = 1, tonumber(arg[1]) or 36 do
  local limbs = factorial_limbs(600 + round)
  total = total + count_primes(150000 + round) + limbs[#limbs]
    + edit_distance(noise(300, 4, round), noise(300, 4, round + 50))
    + knapsack(noise(100, 90, round), noise(100, 500, round + 1), 3000)
    + life(noise(40 * 40, 2, round), 40, 12)
end
print(total)
