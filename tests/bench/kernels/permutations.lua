-- Permutations by swapping: pancake flips over every order, made in lexicographic sequence, and
-- Heap's recursive method with a callback.
local function advance(p, n)
  local i = n - 1
  while i > 0 and p[i] > p[i + 1] do i = i - 1 end
  if i == 0 then return false end
  local j = n
  while p[j] < p[i] do j = j - 1 end
  p[i], p[j] = p[j], p[i]
  i, j = i + 1, n
  while i < j do
    p[i], p[j] = p[j], p[i]
    i, j = i + 1, j - 1
  end
  return true
end

local function pancakes(n)
  local p, q, most, checksum, sign = {}, {}, 0, 0, 1
  for i = 1, n do p[i] = i end
  repeat
    for i = 1, n do q[i] = p[i] end
    local flips, top = 0, q[1]
    while top ~= 1 do
      local i, j = 1, top
      repeat
        q[i], q[j] = q[j], q[i]
        i = i + 1
        j = j - 1
      until i >= j
      flips, top = flips + 1, q[1]
    end
    if flips > most then most = flips end
    checksum, sign = checksum + sign * flips, -sign
  until not advance(p, n)
  return most, checksum
end

local function permute(a, n, visit)
  if n == 1 then return visit(a) end
  for i = 1, n do
    permute(a, n - 1, visit)
    local k = n % 2 == 0 and i or 1
    a[k], a[n] = a[n], a[k]
  end
end

local n = math.min(5 + (tonumber(arg[1]) or 4), 11)
for _ = 1, 3 do print(pancakes(n)) end
local items, peaks = {}, 0
for i = 1, n do items[i] = i end
for _ = 1, 6 do
  permute(items, n, function(a)
    if a[1] < a[2] and a[2] > a[3] then peaks = peaks + 1 end
  end)
end
print(peaks)
