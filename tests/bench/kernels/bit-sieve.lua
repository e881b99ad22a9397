-- Two small sieves, run many times: one keeps its flags as 0 and 1 in a global array, and the other
-- packs them 24 to a number, by arithmetic alone.
flags = {}

function plain_sieve(size)
  local count = 0
  for i = 0, size do flags[i] = 1 end
  for i = 0, size do
    if flags[i] == 1 then
      local prime = i + i + 3
      local k = i + prime
      while k <= size do
        flags[k] = 0
        k = k + prime
      end
      count = count + 1
    end
  end
  return count
end

local floor = math.floor
local BITS, masks = 24, {}
for bit = 0, BITS - 1 do masks[bit] = 2 ^ bit end

function packed_sieve(limit)
  local words, count = {}, 0
  for w = 0, floor(limit / BITS) do words[w] = 0 end
  for n = 2, limit do
    local mask = masks[n % BITS]
    if words[floor(n / BITS)] % (mask + mask) < mask then
      count = count + 1
      for k = n * n, limit, n do
        local w, m = floor(k / BITS), masks[k % BITS]
        if words[w] % (m + m) < m then words[w] = words[w] + m end
      end
    end
  end
  return count
end

local plain, packed = 0, 0
for _ = 1, tonumber(arg[1]) or 100 do
  for _ = 1, 10 do plain = plain + plain_sieve(8190) end
  packed = packed + packed_sieve(20000)
end
print(plain, packed)
