-- The sieve of Eratosthenes over ten million booleans, indexed from 2.
local function count_primes(limit, is_prime)
  for i = 2, limit do is_prime[i] = true end
  local count = 0
  for i = 2, limit do
    if is_prime[i] then
      for multiple = i + i, limit, i do is_prime[multiple] = false end
      count = count + 1
    end
  end
  return count
end

local limit = 100000 * (tonumber(arg[1]) or 100)
io.write(string.format("%d primes up to %d\n", count_primes(limit, {}), limit))
