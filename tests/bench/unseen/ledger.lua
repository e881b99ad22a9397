-- Double-entry bookkeeping: a journal is read from text, checked, posted to a tree of accounts,
-- and reported by month.
local state = 808
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local ACCOUNTS = {
  "assets:bank:current", "assets:bank:savings", "assets:cash", "expenses:food:groceries", "expenses:food:dining",
  "expenses:home:rent", "expenses:home:power", "expenses:travel:rail", "expenses:travel:air", "income:salary",
  "income:interest", "liabilities:card",
}

local function money(cents)
  local whole = tostring(math.floor(math.abs(cents) / 100)):reverse():gsub("(%d%d%d)", "%1,"):reverse():gsub("^,", "")
  return ("%s%s.%02d"):format(cents < 0 and "-" or "", whole, math.abs(cents) % 100)
end

local function write_journal(count)
  local lines = {}
  for i = 1, count do
    table.insert(lines, ("2024-%02d-%02d Payee %d ; ref:%d"):format(random(12), random(28), random(40), i))
    for _ = 1, random(3) do table.insert(lines, "  " .. ACCOUNTS[random(#ACCOUNTS)] .. "  " .. money(random(400000) - 100000)) end
    table.insert(lines, "  " .. ACCOUNTS[random(3)])
  end
  return table.concat(lines, "\n")
end

local function read_journal(text)
  local entries, entry = {}, nil
  for line in text:gmatch("[^\n]+") do
    local month, day, payee, comment = line:match("^%d+%-(%d+)%-(%d+) (.-) ; (.*)$")
    if month then
      entry = { month = tonumber(month), day = tonumber(day), payee = payee, postings = {}, tags = {} }
      for key, value in comment:gmatch("(%a+):(%w+)") do entry.tags[key] = value end
      entries[#entries + 1] = entry
    else
      local account, amount = line:match("^%s+(%S+)%s*(%S*)$")
      table.insert(entry.postings, { account = account, cents = tonumber((amount:gsub("[,.]", ""))) })
    end
  end
  return entries
end

local function balance(entry)
  local sum, open = 0, nil
  for _, posting in ipairs(entry.postings) do
    if posting.cents then sum = sum + posting.cents else open = posting end
  end
  assert(open, "nothing to balance with").cents = -sum
end

local Account = {}
Account.__index = Account

function Account.new(name, parent) return setmetatable({ name = name, parent = parent, children = {}, months = {} }, Account) end

function Account:find(path)
  local account = self
  for name in path:gmatch("[^:]+") do
    account.children[name] = account.children[name] or Account.new(name, account)
    account = account.children[name]
  end
  return account
end

function Account:post(month, cents)
  self.months[month] = (self.months[month] or 0) + cents
  if self.parent then self.parent:post(month, cents) end
end

function Account:report(lines, depth)
  local cells, names = { ("  "):rep(depth) .. self.name }, {}
  for month = 1, 12 do cells[#cells + 1] = ("%14s"):format(money(self.months[month] or 0)) end
  lines[#lines + 1] = table.concat(cells)
  for name in pairs(self.children) do names[#names + 1] = name end
  table.sort(names)
  for _, name in ipairs(names) do self.children[name]:report(lines, depth + 1) end
  return lines
end

local size, last = 0, nil
for _ = 1, tonumber(arg[1]) or 200 do
  local entries, root = read_journal(write_journal(150)), Account.new "all"
  table.sort(entries, function(a, b)
    if a.month ~= b.month then return a.month < b.month end
    if a.day ~= b.day then return a.day < b.day end
    return a.tags.ref < b.tags.ref
  end)
  for _, entry in ipairs(entries) do
    balance(entry)
    for _, posting in ipairs(entry.postings) do root:find(posting.account):post(entry.month, posting.cents) end
  end
  last = root:report({}, 0)
  size = size + #table.concat(last, "\n")
end
print(size, last[2])
