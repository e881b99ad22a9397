-- Heap sort of random floats.
local floor = math.floor

local function sift_down(a, root, last)
  local value = a[root]
  local child = root * 2
  while child <= last do
    if child < last and a[child] < a[child + 1] then child = child + 1 end
    if value >= a[child] then break end
    a[root] = a[child]
    root, child = child, child * 2
  end
  a[root] = value
end

local function heapsort(a)
  for root = floor(#a / 2), 1, -1 do sift_down(a, root, #a) end
  for last = #a, 2, -1 do
    a[1], a[last] = a[last], a[1]
    sift_down(a, 1, last - 1)
  end
end

local n, seed = 2000 * (tonumber(arg[1]) or 100), 42
for _ = 1, 3 do
  local a = {}
  for i = 1, n do
    seed = seed * 48271 % 2147483647
    a[i] = seed / 2147483647
  end
  heapsort(a)
  for i = 1, n - 1 do assert(a[i] <= a[i + 1], "out of order") end
  print(string.format("%.10f", a[floor(n / 2)]))
end
