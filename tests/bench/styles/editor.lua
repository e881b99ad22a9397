-- The core of a modal text editor, in the style of an editor plug-in: a buffer of lines, key
-- bindings, undo and redo, fuzzy completion, and syntax colouring of the lines on screen.
local seed = 5150
local function pick(list)
  seed = seed * 40692 % 2147483399
  return list[seed % #list + 1]
end

local nouns = { "user", "item", "count", "path", "node", "cache", "line", "price", "state", "queue" }
local verbs = { "get", "set", "find", "load", "make", "drop", "check", "merge" }
local shapes = { "local $n = $v_$n($n, 42)", "if $n.$n > 10 then return $n end", "  $n:$v('$n', $n_$n)",
  "-- $v the $n before the $n", "for i = 1, #$n do $v_$n(i) end", "  $n_$n = $n + 3.5" }
local keywords = {}
for word in ("local if then return end for do"):gmatch("%a+") do keywords[word] = true end

local function invent_line()
  return (pick(shapes):gsub("%$(%a)", function(kind) return pick(kind == "n" and nouns or verbs) end))
end

local M = { lines = {}, row = 1, col = 1, undo = {}, redo = {}, colours = {}, register = "" }

-- Replaces `count` lines and returns the change that would put them back.
local function splice(change)
  local removed = {}
  for i = 1, change.count do removed[i] = table.remove(M.lines, change.row) end
  for i, line in ipairs(change.lines) do table.insert(M.lines, change.row + i - 1, line) end
  M.row = math.min(change.row, #M.lines)
  return { row = change.row, count = #change.lines, lines = removed }
end

function M.replace(count, ...)
  table.insert(M.undo, splice({ row = M.row, count = count, lines = { ... } }))
  if #M.undo > 200 then table.remove(M.undo, 1) end
  M.redo = {}
end

function M.halves()
  local line = M.lines[M.row]
  return line:sub(1, M.col - 1), line:sub(M.col)
end

function M.type(text)
  for char in text:gmatch(".") do
    local before, after = M.halves()
    M.replace(1, before .. char .. after)
    M.col = M.col + 1
  end
end

local function fuzzy_score(query, word)
  local score, from = 0, 1
  for i = 1, #query do
    local at = word:find(query:sub(i, i), from, true)
    if not at then return nil end
    if at == from then score = score + 8 end
    if at == 1 or word:sub(at - 1, at - 1) == "_" then score = score + 12 end
    from = at + 1
  end
  return score - #word
end

function M.complete(query)
  local seen, matches = {}, {}
  for row = math.max(1, M.row - 20), math.min(#M.lines, M.row + 20) do
    for word in M.lines[row]:gmatch("[%a_]+") do
      local score = not seen[word] and fuzzy_score(query, word)
      seen[word] = true
      if score then matches[#matches + 1] = { word = word, score = score } end
    end
  end
  table.sort(matches, function(a, b)
    if a.score ~= b.score then return a.score > b.score end
    return a.word < b.word
  end)
  return matches[1] and matches[1].word or query
end

local rules = { { "comment", "^%-%-.*" }, { "string", "^'[^']*'" }, { "number", "^%d+%.?%d*" },
  { "name", "^[%a_][%w_]*" }, { "space", "^%s+" }, { "symbol", "^." } }

local function colour(line)
  local spans, at = {}, 1
  while at <= #line do
    for _, rule in ipairs(rules) do
      local text = line:match(rule[2], at)
      if text then
        spans[#spans + 1] = { group = keywords[text] and "keyword" or rule[1], width = #text }
        at = at + #text
        break
      end
    end
  end
  return spans
end

local painted = setmetatable({}, { __index = function() return 0 end })
function M.redraw()
  local fresh = {}
  for row = math.max(1, M.row - 12), math.min(#M.lines, M.row + 12) do
    local line = M.lines[row]
    fresh[line] = M.colours[line] or colour(line)
    for _, span in ipairs(fresh[line]) do painted[span.group] = painted[span.group] + span.width end
  end
  M.colours = fresh
  return string.format("%d:%d %d%%", M.row, M.col, math.floor(100 * M.row / #M.lines))
end

local function travel(from, to)
  if #from > 0 then table.insert(to, splice(table.remove(from))) end
end

local keymap = {
  j = function() M.row = math.min(M.row + 1, #M.lines) end,
  k = function() M.row = math.max(M.row - 1, 1) end,
  w = function() M.col = M.lines[M.row]:find("%f[%w]", M.col + 1) or 1 end,
  u = function() travel(M.undo, M.redo) end,
  r = function() travel(M.redo, M.undo) end,
  i = function() M.type(pick(nouns) .. " ") end,
  o = function() M.replace(0, invent_line()) end,
  p = function() M.replace(0, M.register) end,
  c = function() M.type(M.complete(pick(verbs):sub(1, 1) .. pick(nouns):sub(1, 2)) .. " ") end,
  [">"] = function() M.replace(1, "  " .. M.lines[M.row]) end,
}
function keymap.d()
  M.register = M.lines[M.row]
  if #M.lines > 1 then M.replace(1) end
end
keymap["/"] = function()
  local wanted = pick(verbs) .. "_" .. pick(nouns)
  for step = 1, #M.lines do
    local row = (M.row + step - 1) % #M.lines + 1
    local col = M.lines[row]:find(wanted, 1, true)
    if col then
      M.row, M.col = row, col
      return
    end
  end
end

for row = 1, 600 do M.lines[row] = invent_line() end
local habits = { "5j", "3k", "2wi", "wc", "o", "d2jp", "/", "/wc", "3u2r", "d", ">j>", "12j", "u" }
local status
for _ = 1, 100 * (tonumber(arg[1]) or 64) do
  for count, key in pick(habits):gmatch("(%d*)(%D)") do
    for _ = 1, tonumber(count) or 1 do keymap[key]() end
    M.col = math.min(M.col, #M.lines[M.row] + 1)
    status = M.redraw()
  end
end

local text, digest = table.concat(M.lines, "\n"), 0
for i = 1, #text do digest = (digest * 33 + text:byte(i)) % 999999937 end
print("buffer", #M.lines, #text, digest, status)
print("painted", painted.keyword, painted.name, painted.string, painted.number, painted.comment)
