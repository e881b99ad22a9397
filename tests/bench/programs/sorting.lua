-- Sorts numbers, strings and records, with sorts written in Lua and with table.sort.
local function quicksort(items, low, high)
  while low < high do
    local pivot, i, j = items[math.floor((low + high) / 2)], low, high
    repeat
      while items[i] < pivot do i = i + 1 end
      while pivot < items[j] do j = j - 1 end
      if i <= j then
        items[i], items[j] = items[j], items[i]
        i, j = i + 1, j - 1
      end
    until i > j
    quicksort(items, low, j)
    low = i
  end
  return items
end

local function merge_sort(items, before)
  if #items < 2 then return items end
  local left, right = {}, {}
  for i, item in ipairs(items) do table.insert(i * 2 <= #items and left or right, item) end
  left, right = merge_sort(left, before), merge_sort(right, before)
  local merged, i, j = {}, 1, 1
  for k = 1, #items do
    if j > #right or (i <= #left and not before(right[j], left[i])) then
      merged[k], i = left[i], i + 1
    else
      merged[k], j = right[j], j + 1
    end
  end
  return merged
end

local function shell_sort(items)
  for _, gap in ipairs { 1750, 701, 301, 132, 57, 23, 10, 4, 1 } do
    for i = gap + 1, #items do
      local item, j = items[i], i
      while j > gap and items[j - gap] > item do
        items[j] = items[j - gap]
        j = j - gap
      end
      items[j] = item
    end
  end
  return items
end

local function library_sort(items, before)
  table.sort(items, before)
  return items
end

local state = 2718

local function generate(count, make)
  local items = {}
  for i = 1, count do
    state = state * 16807 % 2147483647
    items[i] = make(state, i)
  end
  return items
end

local function integer(n) return n % 1000000 end
local function fraction(n) return n / 2147483647 end
local function label(n) return "user" .. n % 100000 end
local function record(n, id) return { id = id, age = n % 80, score = n % 1009 } end

local function by_age_and_score(a, b)
  if a.age ~= b.age then return a.age < b.age end
  if a.score ~= b.score then return a.score > b.score end
  return a.id < b.id
end

local checksum = 0
for _ = 1, tonumber(arg[1]) or 18 do
  checksum = checksum + quicksort(generate(30000, integer), 1, 30000)[15000]
    + math.floor(shell_sort(generate(10000, fraction))[5000] * 1e6)
    + merge_sort(generate(5000, record), by_age_and_score)[2500].id
    + library_sort(generate(8000, record), by_age_and_score)[4000].id
    + library_sort(generate(15000, integer))[7500]
    + tonumber(library_sort(generate(6000, label))[3000]:sub(5))
end
print(checksum)
