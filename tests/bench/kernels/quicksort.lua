-- Three sorts of integers in arrays indexed from 0, as ported from Java: quicksort that ends in
-- insertion sort, bottom-up merge sort, and radix sort.
local Sorts = {}

function Sorts.insertion(a, low, high)
  for i = low + 1, high do
    local value, j = a[i], i - 1
    while j >= low and a[j] > value do
      a[j + 1] = a[j]
      j = j - 1
    end
    a[j + 1] = value
  end
end

function Sorts.partition(a, low, high)
  if high - low < 12 then return Sorts.insertion(a, low, high) end
  local pivot, i, j = a[math.floor((low + high) / 2)], low, high
  while i <= j do
    while a[i] < pivot do i = i + 1 end
    while a[j] > pivot do j = j - 1 end
    if i <= j then
      local held = a[i]
      a[i] = a[j]
      a[j] = held
      i = i + 1
      j = j - 1
    end
  end
  Sorts.partition(a, low, j)
  Sorts.partition(a, i, high)
end

function Sorts.quick(a, n)
  Sorts.partition(a, 0, n - 1)
  return a
end

function Sorts.merge(a, n)
  local b, width = {}, 1
  while width < n do
    for low = 0, n - 1, 2 * width do
      local middle, high = math.min(low + width, n), math.min(low + 2 * width, n)
      local i, j = low, middle
      for k = low, high - 1 do
        if i < middle and (j >= high or a[i] <= a[j]) then
          b[k], i = a[i], i + 1
        else
          b[k], j = a[j], j + 1
        end
      end
    end
    a, b, width = b, a, width * 2
  end
  return a
end

function Sorts.radix(a, n)
  local b = {}
  for i = 0, n - 1 do b[i] = 0 end
  for pass = 0, 2 do
    local unit, count = 256 ^ pass, {}
    for digit = 0, 255 do count[digit] = 0 end
    for i = 0, n - 1 do
      local digit = math.floor(a[i] / unit) % 256
      count[digit] = count[digit] + 1
    end
    for digit = 1, 255 do count[digit] = count[digit] + count[digit - 1] end
    for i = n - 1, 0, -1 do
      local digit = math.floor(a[i] / unit) % 256
      count[digit] = count[digit] - 1
      b[count[digit]] = a[i]
    end
    a, b = b, a
  end
  return a
end

local n = 2500 * (tonumber(arg[1]) or 160)
for _, name in ipairs { "quick", "merge", "radix" } do
  local a, seed = {}, 7
  for i = 0, n - 1 do
    seed = seed * 16807 % 2147483647
    a[i] = seed % 16777216
  end
  a = Sorts[name](a, n)
  local checksum = 0
  for i = 0, n - 1 do checksum = (checksum * 3 + a[i]) % 999983 end
  print(name, checksum)
end
