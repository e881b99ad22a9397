-- Books meeting rooms from recurrence rules: requests are parsed and validated, expanded over the
-- calendar by iterators, and refused where they clash with an earlier booking.
local seed = 1999
local function between(low, high)
  seed = seed * 45742 % 2147483647
  return low + seed % (high - low + 1)
end
local function one_of(...) return (select(between(1, select("#", ...)), ...)) end

local WEEKDAYS = { MO = 1, TU = 2, WE = 3, TH = 4, FR = 5, SA = 6, SU = 7 }
local MONTH_DAYS = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }

local function days_in(year, month)
  local leap = year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0)
  return month == 2 and leap and 29 or MONTH_DAYS[month]
end

local Date = {}
Date.__index = Date

function Date.new(year, month, day)
  local past = year - 1
  local serial = past * 365 + math.floor(past / 4) - math.floor(past / 100) + math.floor(past / 400) + day
  for earlier = 1, month - 1 do serial = serial + days_in(year, earlier) end
  return setmetatable({ year = year, month = month, day = day, serial = serial }, Date)
end

function Date:weekday() return (self.serial - 1) % 7 + 1 end
function Date:__tostring() return ("%04d-%02d-%02d"):format(self.year, self.month, self.day) end
function Date.__le(a, b) return a.serial <= b.serial end
function Date.__sub(a, b) return a.serial - b.serial end

function Date:__add(days)
  local year, month, day = self.year, self.month, self.day + days
  while day > days_in(year, month) do
    day, month = day - days_in(year, month), month + 1
    if month > 12 then year, month = year + 1, 1 end
  end
  return Date.new(year, month, day)
end

local function whole_number(low, high)
  return function(text)
    local value = text:match("^%d+$") and tonumber(text)
    if value and value >= low and value <= high then return value end
    return nil, ("must be from %d to %d"):format(low, high)
  end
end

local frequencies = {
  DAILY = function(rule, date) return (date - rule.start) % rule.interval == 0 end,
  WEEKLY = function(rule, date)
    local week = math.floor((date - rule.start + rule.start:weekday() - 1) / 7)
    return week % rule.interval == 0 and (rule.byday or date:weekday() == rule.start:weekday())
  end,
  MONTHLY = function(rule, date)
    local months = (date.year - rule.start.year) * 12 + date.month - rule.start.month
    if months % rule.interval ~= 0 then return false end
    if rule.byday then return date.day <= 7 end
    return date.day == rule.start.day
  end,
}

local fields = { interval = whole_number(1, 6), count = whole_number(1, 30), minutes = whole_number(15, 240) }
function fields.freq(text) return frequencies[text], "is not supported" end

function fields.start(text)
  local year, month, day = text:match("^(%d%d%d%d)%-(%d%d)%-(%d%d)$")
  if not year then return nil, "is not a date" end
  year, month, day = tonumber(year), tonumber(month), tonumber(day)
  if not MONTH_DAYS[month] or day < 1 or day > days_in(year, month) then return nil, "does not exist" end
  return Date.new(year, month, day)
end

function fields.at(text)
  local hour, minute = text:match("^([01]%d):([0-5]%d)$")
  return hour and tonumber(hour) * 60 + tonumber(minute), "is not in opening hours"
end

function fields.byday(text)
  local days = {}
  for name in text:gmatch("[^,]+") do
    if not WEEKDAYS[name] then return nil, "has no day " .. name end
    days[WEEKDAYS[name]] = true
  end
  return days
end

local function parse(request)
  local rule = { interval = 1, count = 10, minutes = 60 }
  for key, text in request:gmatch("(%w+)=([^;]*)") do
    local name = key:lower()
    if not fields[name] then error("unknown field " .. name, 0) end
    local value, problem = fields[name](text)
    if not value then error(name .. " " .. problem, 0) end
    rule[name] = value
  end
  for _, name in ipairs { "freq", "start", "at" } do
    if not rule[name] then error(name .. " is missing", 0) end
  end
  return rule
end

local function occurrences(rule)
  local cursor, horizon, left = rule.start, rule.start + 180, rule.count
  return function()
    while left > 0 and cursor <= horizon do
      local date = cursor
      cursor = cursor + 1
      if (not rule.byday or rule.byday[date:weekday()]) and rule:freq(date) then
        left = left - 1
        return date
      end
    end
  end
end

local function is_free(room, days, from, to)
  for _, day in ipairs(days) do
    for _, booking in ipairs(room[day] or {}) do
      if from < booking.to and booking.from < to then return false end
    end
  end
  return true
end

local function book(rooms, rule)
  local days, from, to = {}, rule.at, rule.at + rule.minutes
  for date in occurrences(rule) do days[#days + 1] = tostring(date) end
  for _, room in ipairs(rooms) do
    if is_free(room, days, from, to) then
      for _, day in ipairs(days) do
        room[day] = room[day] or {}
        table.insert(room[day], { from = from, to = to })
      end
      return "booked", #days
    end
  end
  return "no room is free", 0
end

local function invent_request()
  local parts = {
    "FREQ=" .. (between(1, 25) == 1 and "HOURLY" or one_of("DAILY", "WEEKLY", "WEEKLY", "MONTHLY")),
    ("START=%d-%02d-%02d"):format(between(2031, 2032), between(1, 12), between(1, 31)),
    ("AT=%02d:%s"):format(between(8, 20), one_of("00", "15", "30", "45")),
    "MINUTES=" .. 15 * between(1, 8),
    one_of("COUNT=", "COUNT=", "INTERVAL=") .. between(1, 8),
  }
  if between(1, 3) == 1 then parts[#parts + 1] = "BYDAY=" .. one_of("MO", "TU,TH", "MO,WE,FR", "FR", "WE,THU") end
  if between(1, 40) == 1 then table.remove(parts, between(1, 3)) end
  return table.concat(parts, ";")
end

local outcomes, names, meetings = {}, {}, 0
for _ = 1, tonumber(arg[1]) or 17 do
  local rooms = { {}, {}, {} }
  for _ = 1, 1000 do
    local valid, result = pcall(parse, invent_request())
    local held = 0
    if valid then result, held = book(rooms, result) end
    if not outcomes[result] then names[#names + 1] = result end
    outcomes[result], meetings = (outcomes[result] or 0) + 1, meetings + held
  end
end
table.sort(names)
for _, name in ipairs(names) do print(outcomes[name], name) end
print(meetings, "meetings")
