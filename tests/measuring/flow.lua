-- Every way for control to enter a line, or to leave a function before its end, in hot code.
local function pair(n)
  if n % 7 == 0 then error("seven") end
  return n, n + 1
end

local function fails_midway(value)
  local first = 1
  local second = value.field
  local third = first + second
  if third < value.limit then first = 2 else first = 3 end
  return first
end

local function classify(n)
  if n % 15 == 0 then
    return "both"
  elseif n % 3 == 0 or n % 11 == 0 or
      n % 13 == 0 then
    return "some"
  elseif n < 0 then
    return "never"
  end
  return n % 2 == 0 and "even"
    or "odd"
end

local function spread(...)
  return select("#",
    pair(
      ...
    )
  )
end

local function loops(n)
  local sum = 0
  for i = 1, n % 5 do sum = sum + i end
  for i = n % 3, 1, -1 do
    while sum > 10 * i do
      sum = sum - 7
    end
  end
  repeat
    while sum % 4 ~= 0 do sum = sum + 1 end
    sum = sum + 3
  until sum > 12
  for key, value in pairs { a = 1, b = 2, n } do
    if key == "a" then goto continue end
    if value == 77 then break end
    sum = sum + value
    ::continue::
  end
  for _, value in ipairs { 1, 2, n } do sum = sum + value end
  ::again::
  sum = sum // 2
  if sum > 3 then goto again end
  return sum
end

local function down(n) if n == 0 then return 0 end return down(n - 1) end

local function never_called()
  return 1
end

local ordered = { __lt = function(_, other) return other % 2 == 0 or error("odd") end }
local closing = setmetatable({}, { __close = function() end })
local total, step = 0, 1
for n = 1, 300 do
  if n == 250 then step = 0.5 end
  local a = n * 2
  total = total + step
  local b = a + total
  total = total + #classify(n) + loops(n) + down(n % 4) + b % 2
  pcall(spread, n)
  pcall(fails_midway, n % 50 == 0 and {} or n % 60 == 0 and { field = 1 } or { field = n, limit = 99 })
  pcall(function()
    local guard <close> = closing
    if setmetatable({}, ordered) < n then
      total = total + 1
    end
  end)
  coroutine.wrap(function()
    total = total + 1
    coroutine.yield()
    total = never_called()
  end)()
end
print(total, #string.dump(loops), #string.dump(classify, true), debug.getinfo(loops, "L").currentline)
