-- Plain recursion, through global and local functions, on integers and on floats.
function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function ack(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ack(m - 1, 1) end
  return ack(m - 1, ack(m, n - 1))
end

local function tak(x, y, z)
  if y >= x then return z end
  return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))
end

local function choose(n, k)
  if k == 0 or k == n then return 1 end
  return choose(n - 1, k - 1) + choose(n - 1, k)
end

local a, b, c, d = 0, 0, 0, 0
for _ = 1, tonumber(arg[1]) or 72 do
  a = a + fib(23) + fib(21.0)
  b = b + ack(3, 6)
  c = c + tak(18, 12, 6) + tak(15.0, 10.0, 5.0)
  d = d + choose(18, 9)
end
print(string.format("%d %d %d %d", a, b, c, d))
