-- A mail filter on its own regular expressions. A pattern is parsed, turned into a graph of
-- states, and matched by following all paths at once, so no input makes it backtrack.
local byte, sub = string.byte, string.sub

local function add_range(set, from, to)
  for code = byte(from), byte(to) do set[code] = true end
  return set
end

local function complement(set)
  local others = {}
  for code = 0, 255 do others[code] = not set[code] end
  return others
end

local ESCAPES = {
  d = add_range({}, "0", "9"),
  s = { [9] = true, [10] = true, [32] = true },
  w = add_range(add_range(add_range({}, "a", "z"), "A", "Z"), "0", "9"),
}

local function parse(pattern)
  local position = 1
  local alternation

  local function peek() return sub(pattern, position, position) end

  local function advance()
    position = position + 1
    return sub(pattern, position - 1, position - 1)
  end

  local function accept(char) return peek() == char and advance() end

  local function bracket()
    local negated, set = accept("^"), {}
    repeat
      local from = advance()
      add_range(set, from, accept("-") and advance() or from)
    until accept("]")
    return negated and complement(set) or set
  end

  local function atom()
    local char = advance()
    if char == "(" then
      local inner = alternation()
      assert(accept(")"), "missing )")
      return inner
    elseif char == "[" then
      return { "set", bracket() }
    elseif char == "." then
      return { "set", complement {} }
    elseif char == "\\" then
      char = advance()
      if ESCAPES[char] then return { "set", ESCAPES[char] } end
    end
    return { "set", { [byte(char)] = true } }
  end

  local function sequence()
    local node = { "sequence" }
    while position <= #pattern and peek() ~= "|" and peek() ~= ")" do
      local item = atom()
      local suffix = accept("*") or accept("+") or accept("?")
      node[#node + 1] = suffix and { suffix, item } or item
    end
    return node
  end

  function alternation()
    local left = sequence()
    return accept("|") and { "either", left, alternation() } or left
  end

  return alternation()
end

-- Builds backwards: `rest` is the state that follows the node.
local function build(node, rest)
  local kind = node[1]
  if kind == "set" then
    return { set = node[2], next = rest }
  elseif kind == "sequence" then
    for i = #node, 2, -1 do rest = build(node[i], rest) end
    return rest
  elseif kind == "either" then
    return { first = build(node[2], rest), second = build(node[3], rest) }
  elseif kind == "?" then
    return { first = build(node[2], rest), second = rest }
  end
  local loop = { second = rest }
  loop.first = build(node[2], loop)
  return kind == "*" and loop or loop.first
end

local Regex = {}
Regex.__index = Regex

function Regex.compile(pattern)
  return setmetatable({ start = build(parse(pattern), { final = true }), clock = 0 }, Regex)
end

local function follow(threads, state, origin, clock)
  if state.visited == clock then return end
  state.visited = clock
  if state.first then
    follow(threads, state.first, origin, clock)
    return follow(threads, state.second, origin, clock)
  end
  local count = threads.count + 1
  threads.count, threads.states[count], threads.origins[count] = count, state, origin
end

local function thread_list() return { count = 0, states = {}, origins = {} } end

function Regex:find(text, init)
  local current, upcoming = thread_list(), thread_list()
  local from, to
  self.clock = self.clock + 1
  for position = init, #text + 1 do
    if not from then follow(current, self.start, position, self.clock) end
    if current.count == 0 then break end
    self.clock = self.clock + 1
    local code = byte(text, position)
    for i = 1, current.count do
      local state = current.states[i]
      if state.final then
        from, to = current.origins[i], position - 1
        break
      elseif code and state.set[code] then
        follow(upcoming, state.next, current.origins[i], self.clock)
      end
    end
    current, upcoming = upcoming, current
    upcoming.count = 0
  end
  return from, to
end

function Regex:matches(text)
  local position = 1
  return function()
    local from, to = self:find(text, position)
    if not from then return nil end
    position = math.max(from, to) + 1
    return sub(text, from, to), from
  end
end

local FILTERS = {
  { name = "address", pattern = [[\w+(\.\w+)*@\w+\.(com|org|example)]] },
  { name = "link", pattern = [[https?://[^ /]+(/[a-z0-9]*)*]] },
  { name = "money", pattern = [[($|EUR\s?)\d+(,\d\d\d)*(\.\d\d)?]] },
  { name = "date", pattern = [[\d\d\d\d-(0[1-9]|1[0-2])-\d\d]] },
  { name = "pressure", pattern = [[(act|reply|pay) (now|today)|[A-Z][A-Z]+!+]] },
  { name = "offer", pattern = [[(free|cheap) .*(prize|offer)]] },
}

local seed = 31337
local function random(n)
  seed = seed * 39373 % 2147483647
  return seed % n + 1
end

local PIECES = {
  "please", "reply", "now", "about the", "meeting", "today", "free", "offer", "we will", "pay", "invoice %d",
  "URGENT!!", "thanks for", "your order", "sales.desk%d@shop.example", "https://shop.example/item/%d",
  "$%d,500.00", "EUR %d", "2019-%02d-14", "cheap", "room %d",
}

for _, filter in ipairs(FILTERS) do
  filter.regex, filter.hits, filter.sum = Regex.compile(filter.pattern), 0, 0
end

for _ = 1, 10 * (tonumber(arg[1]) or 110) do
  local words = {}
  for i = 1, 10 + random(40) do words[i] = PIECES[random(#PIECES)]:format(random(20)) end
  local message = table.concat(words, " ")
  for _, filter in ipairs(FILTERS) do
    for found, at in filter.regex:matches(message) do
      filter.hits, filter.sum = filter.hits + 1, filter.sum + #found * at
    end
  end
end

for _, filter in ipairs(FILTERS) do print(filter.name, filter.hits, filter.sum) end
