-- Two sorts with buffers: a merge sort that counts inversions, and a radix sort that checks it.
local function merge_sort(items, buffer, low, high)
  if low >= high then return 0 end
  local middle = math.floor((low + high) / 2)
  local inversions = merge_sort(items, buffer, low, middle) + merge_sort(items, buffer, middle + 1, high)
  local left, right = low, middle + 1
  for at = low, high do
    if right > high or (left <= middle and items[left] <= items[right]) then
      buffer[at], left = items[left], left + 1
    else
      buffer[at], right = items[right], right + 1
      inversions = inversions + middle - left + 1
    end
  end
  for at = low, high do items[at] = buffer[at] end
  return inversions
end

local function radix_sort(items)
  local other = {}
  for i = 1, #items do other[i] = 0 end
  for _, unit in ipairs { 1, 100, 10000 } do
    local starts = {}
    for digit = 0, 100 do starts[digit] = 0 end
    for i = 1, #items do
      local digit = math.floor(items[i] / unit) % 100
      starts[digit + 1] = starts[digit + 1] + 1
    end
    for digit = 1, 100 do starts[digit] = starts[digit] + starts[digit - 1] end
    for i = 1, #items do
      local digit = math.floor(items[i] / unit) % 100
      starts[digit] = starts[digit] + 1
      other[starts[digit]] = items[i]
    end
    items, other = other, items
  end
  return items
end

local size, state = tonumber(arg[1]) or 500, 5
for _ = 1, 6 do
  local items, copy = {}, {}
  for i = 1, 100 * size do
    state = state * 16807 % 2147483647
    items[i], copy[i] = state % 1000000, state % 1000000
  end
  print(merge_sort(items, {}, 1, #items))
  for i, item in ipairs(radix_sort(copy)) do assert(item == items[i]) end
end
