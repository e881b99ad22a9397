-- Writes one ledger as HTML from templates, as CSV, and as a wrapped plain-text table: string
-- building by concatenation, buffers, formats and substitutions.
local M = {}

local ENTITIES = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }

function M.escape(text)
  return (tostring(text):gsub('[<>&"]', ENTITIES))
end

function M.trim(text)
  return text:match("^%s*(.-)%s*$")
end

function M.money(cents)
  local digits = tostring(math.floor(cents / 100))
  local grouped = digits:reverse():gsub("(%d%d%d)", "%1,"):reverse():gsub("^,", "")
  return string.format("$%s.%02d", grouped, cents % 100)
end

function M.title(text)
  return (text:gsub("(%a)([%w']*)", function(first, rest) return first:upper() .. rest:lower() end))
end

function M.slug(text)
  return (M.trim(text):lower():gsub("[^%w]+", "-"))
end

function M.pad(text, width, align)
  local fill = string.rep(" ", width - #text)
  if align == "right" then return fill .. text end
  return text .. fill
end

function M.wrap(text, width)
  local lines, line = {}, ""
  for word in text:gmatch("%S+") do
    if #line + #word + 1 > width then
      table.insert(lines, line)
      line = word
    elseif line == "" then
      line = word
    else
      line = line .. " " .. word
    end
  end
  table.insert(lines, line)
  return lines
end

-- Templates: {{name}} or {{name|filter}} inserts a field, {{#name}}...{{/}} repeats for a list.
local function compile(template)
  local root = {}
  local open, position = { root }, 1
  while true do
    local from, to, sigil, name, filter = template:find("{{([#/]?)([%w_]*)|?(%w*)}}", position)
    local parts = open[#open]
    parts[#parts + 1] = template:sub(position, from and from - 1)
    if not from then return root end
    if sigil == "#" then
      local body = {}
      parts[#parts + 1] = { name = name, body = body }
      table.insert(open, body)
    elseif sigil == "/" then
      table.remove(open)
    else
      parts[#parts + 1] = { name = name, filter = M[filter] }
    end
    position = to + 1
  end
end

local function expand(parts, context, out)
  for _, part in ipairs(parts) do
    if type(part) == "string" then
      out[#out + 1] = part
    elseif part.body then
      for _, item in ipairs(context[part.name]) do expand(part.body, item, out) end
    else
      local value = context[part.name]
      out[#out + 1] = M.escape(part.filter and part.filter(value) or value)
    end
  end
  return out
end

local PAGE = [[
<html><head><title>{{name|title}}</title></head><body>
{{#accounts}}<h2 id="{{owner|slug}}">{{owner|title}}</h2>
<table>
{{#entries}}  <tr><td>{{date}}</td><td>{{memo}}</td><td class="sum">{{cents|money}}</td></tr>
{{/}}</table>
{{/}}</body></html>
]]

local function as_html(ledger)
  return table.concat(expand(compile(PAGE), ledger, {}))
end

local function csv_field(value)
  value = tostring(value)
  if value:find('[,"\n]') then return '"' .. value:gsub('"', '""') .. '"' end
  return value
end

local function as_csv(ledger)
  local text = "owner,date,memo,cents\n"
  for _, account in ipairs(ledger.accounts) do
    local rows = ""
    for _, entry in ipairs(account.entries) do
      rows = rows .. csv_field(account.owner) .. "," .. entry.date .. ","
      rows = rows .. csv_field(entry.memo) .. "," .. entry.cents .. "\n"
    end
    text = text .. rows
  end
  return text
end

local Buffer = {}
Buffer.__index = Buffer
Buffer.__tostring = function(self) return table.concat(self, "\n") end

function Buffer:line(format, ...)
  self[#self + 1] = format:format(...)
  return self
end

local function as_text(ledger)
  local out = setmetatable({}, Buffer)
  local rule = "+" .. ("-"):rep(12) .. "+" .. ("-"):rep(26) .. "+" .. ("-"):rep(16) .. "+"
  for number, account in ipairs(ledger.accounts) do
    local total = 0
    out:line("%3d. %s", number, account.owner:upper()):line(rule)
    for _, entry in ipairs(account.entries) do
      total = total + entry.cents
      for i, line in ipairs(M.wrap(entry.memo, 24)) do
        local amount = i == 1 and M.money(entry.cents) or ""
        out:line("| %-10s | %s | %s |", i == 1 and entry.date or "", M.pad(line, 24), M.pad(amount, 14, "right"))
      end
    end
    out:line(rule):line("total %s, mean %.1f", M.money(total), total / #account.entries / 100 + 0.001)
  end
  return tostring(out)
end

local WORDS = { "rent", "for", "the", "<old>", "mill", "coal & coke", "paid", "late,", "in", "full",
  '"express"', "delivery", "of", "timber", "nails", "wages", "repairs" }
local NAMES = { "ada", "brook", "cyrus", "dalia", "o'neil", "farouk", "greta" }

local function make_ledger(year)
  local accounts = {}
  for a = 1, 30 do
    local entries = {}
    for e = 1, 20 do
      local memo = {}
      for w = 1, 3 + (a + e) % 8 do memo[w] = WORDS[(a * e + w * w + year) % #WORDS + 1] end
      entries[e] = {
        date = string.format("%04d-%02d-%02d", year, e % 12 + 1, (a + e) % 28 + 1),
        memo = table.concat(memo, " "),
        cents = (a * 7919 + e * 104729) * year % 99999989,
      }
    end
    accounts[a] = { owner = " " .. NAMES[a % 7 + 1] .. " & " .. NAMES[a % 5 + 1] .. " ltd", entries = entries }
  end
  return { name = "ledger for the year " .. year, accounts = accounts }
end

local bytes, checksum = 0, 0
for year = 1901, 1900 + (tonumber(arg[1]) or 110) do
  local ledger = make_ledger(year)
  for _, write in ipairs { as_html, as_csv, as_text } do
    local text = write(ledger)
    bytes = bytes + #text
    for i = 1, #text, 97 do checksum = (checksum * 31 + text:byte(i)) % 1000000007 end
  end
end
print(bytes, checksum)
