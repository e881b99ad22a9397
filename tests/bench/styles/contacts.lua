-- Cleans a customer list exported as CSV: fields are normalised, likely duplicates are found by
-- sound and by Jaro similarity, and each group is merged into one record.
local seed = 424243
local function random(n)
  seed = seed * 40014 % 2147483563
  return seed % n + 1
end
local function choose(list) return list[random(#list)] end

local GIVEN = { "Anna", "Bruno", "Chiara", "Dmitri", "Elena", "Farid", "Grace", "Hiro", "Ingrid", "Jonas" }
local STEMS = { "Ash", "Brad", "Carl", "Dun", "Fair", "Gold", "Hart", "Kings", "Mar", "Nor", "Pem", "Stan" }
local ENDINGS = { "ford", "ley", "ton", "wood", "field", "bury", "well", "wick" }
local ROADS = { "Street", "Road", "Avenue", "Lane" }
local ABBREVIATIONS = { st = "street", rd = "road", ave = "avenue", ln = "lane" }
local SHORT = { Street = "St.", Road = "Rd", Avenue = "Ave.", Lane = "Ln" }

local function mistype(text)
  if random(4) > 1 then return text end
  local at = random(#text - 2) + 1
  return text:sub(1, at - 1) .. text:sub(at + 1, at + 1) .. text:sub(at, at) .. text:sub(at + 2)
end

local function export(people)
  local rows = { "name,address,phone,spent" }
  for _ = 1, people do
    local given, family = choose(GIVEN), choose(STEMS) .. choose(ENDINGS)
    local address = random(200) .. " " .. choose(STEMS) .. choose(ENDINGS) .. " " .. choose(ROADS)
    local area, line = 199 + random(700), random(9999)
    for _ = 1, random(3) do
      local name = random(3) == 1 and '"' .. mistype(family):upper() .. ", " .. given .. '"'
        or " " .. mistype(given) .. "  " .. mistype(family)
      local phone = choose { "(%d) 555-%04d", "+1 %d 555 %04d", "%d.555.%04d", "n/a" }
      table.insert(rows, table.concat({ name, random(2) == 1 and address:gsub("%a+$", SHORT) or address,
        phone:format(area, line), ("$%d.%02d"):format(random(400), random(100) - 1) }, ","))
    end
  end
  return table.concat(rows, "\r\n")
end

local function splitRow(row)
  local cells, position = {}, 1
  while position <= #row do
    local cell, after = row:match('^"([^"]*)",?()', position)
    if not cell then cell, after = row:match("^([^,]*),?()", position) end
    cells[#cells + 1], position = cell, after
  end
  return cells
end

local function trim(text) return (text:gsub("%s+", " "):match("^ ?(.-) ?$")) end

local cleaners = {
  name = function(text) return (trim(text):lower():gsub("^(%a+), (%a+)$", "%2 %1")) end,
  address = function(text) return (trim(text):lower():gsub("%p", ""):gsub("%a+", ABBREVIATIONS)) end,
  phone = function(text)
    local digits = text:gsub("%D", "")
    return #digits >= 10 and digits:sub(-10) or nil
  end,
  spent = function(text) return math.floor(tonumber(text:sub(2)) * 100 + 0.5) end,
}

local function import(csv)
  local records, header = {}, nil
  for row in csv:gmatch("[^\r\n]+") do
    local cells = splitRow(row)
    if header then
      local record = {}
      for i, column in ipairs(header) do record[column] = cleaners[column](cells[i]) end
      records[#records + 1] = record
    else
      header = cells
    end
  end
  return records
end

local SOUNDS = {}
for code, letters in ipairs { "bfpv", "cgjkqsxz", "dt", "l", "mn", "r" } do
  for letter in letters:gmatch(".") do SOUNDS[letter] = code end
end

local function soundKey(word)
  local key, previous = word:sub(1, 1), SOUNDS[word:sub(1, 1)]
  for i = 2, #word do
    local code = SOUNDS[word:sub(i, i)]
    if code and code ~= previous then key = key .. code end
    previous = code
  end
  return (key .. "000"):sub(1, 4)
end

local function jaro(a, b)
  if a == b then return 1 end
  local reach = math.floor(math.max(#a, #b) / 2) - 1
  local taken, common = {}, {}
  for i = 1, #a do
    local char = a:byte(i)
    for j = math.max(1, i - reach), math.min(#b, i + reach) do
      if not taken[j] and b:byte(j) == char then
        taken[j], common[#common + 1] = true, char
        break
      end
    end
  end
  if #common == 0 then return 0 end
  local swapped, k = 0, 1
  for j = 1, #b do
    if taken[j] then
      if b:byte(j) ~= common[k] then swapped = swapped + 1 end
      k = k + 1
    end
  end
  return (#common / #a + #common / #b + 1 - swapped / 2 / #common) / 3
end

local function samePerson(a, b)
  if a.phone and b.phone then return a.phone == b.phone end
  return jaro(a.name, b.name) > 0.9 and jaro(a.address, b.address) > 0.93
end

local function leader(record)
  if not record.duplicateOf then return record end
  record.duplicateOf = leader(record.duplicateOf)
  return record.duplicateOf
end

local totals = { rows = 0, compared = 0, people = 0, unreachable = 0, best = 0 }
for _ = 1, tonumber(arg[1]) or 21 do
  local records, blocks = import(export(500)), {}
  for _, record in ipairs(records) do
    local key = soundKey(record.name:match("%a+$"))
    blocks[key] = blocks[key] or {}
    for _, other in ipairs(blocks[key]) do
      local mine, theirs = leader(record), leader(other)
      totals.compared = totals.compared + 1
      if mine ~= theirs and samePerson(record, other) then
        mine.duplicateOf = theirs
        theirs.spent, theirs.phone = theirs.spent + mine.spent, theirs.phone or mine.phone
      end
    end
    table.insert(blocks[key], record)
  end
  local best = 0
  for _, record in ipairs(records) do
    if not record.duplicateOf then
      totals.people, best = totals.people + 1, math.max(best, record.spent)
      if not record.phone then totals.unreachable = totals.unreachable + 1 end
    end
  end
  totals.rows, totals.best = totals.rows + #records, totals.best + best
end
print("rows", totals.rows, "compared", totals.compared)
print("people", totals.people, "without a phone", totals.unreachable)
print("cents from best customers", totals.best)
