-- Sets paragraphs as a TeX engine's Lua code does: text becomes a doubly linked list of nodes,
-- passes add hyphens, ligatures and kerns, and the cheapest set of line breaks is chosen.
local GLYPH, GLUE, KERN, HYPHEN = 1, 2, 3, 4
local MEASURE = 1500

local node = {}

function node.insert_after(before, new)
  new.prev, new.next = before, before.next
  if before.next then before.next.prev = new end
  before.next = new
  return new
end

function node.remove(old)
  old.prev.next = old.next
  if old.next then old.next.prev = old.prev end
end

function node.traverse(head, id)
  return function(_, current)
    repeat current = current.next until not current or not id or current.id == id
    return current
  end, nil, head
end

local font = {
  characters = setmetatable({}, { __index = function(characters, name)
    characters[name] = { width = 18 + name:byte() * 7 % 13 + 12 * (#name - 1) }
    return characters[name]
  end }),
  ligatures = { f = { f = "ff", i = "fi", l = "fl" }, ff = { i = "ffi", l = "ffl" } },
  kerns = { r = { a = -2, o = -1 }, v = { e = -2 }, w = { a = -3 }, o = { v = -1, w = -1 } },
}

-- An odd digit allows a hyphen at its place, and a larger even one forbids it.
local patterns = {}
for pattern in ("1tion 1ment f1f l1l n1d n1t r1m m1p 1ing 2nd. a1ra e1ra o1gr 1ly. i1ca 1ble s1t 2st. 1ci"):gmatch("%S+") do
  local levels, place = {}, 0
  for character in pattern:gmatch(".") do
    if tonumber(character) then levels[place] = tonumber(character) else place = place + 1 end
  end
  patterns[pattern:gsub("%d", "")] = levels
end

local function to_nodes(text)
  local head = { id = KERN, width = 0 }
  local tail = head
  for i = 1, #text do
    local character = text:sub(i, i)
    tail = node.insert_after(tail, character == " " and { id = GLUE, width = 16, stretch = 12, shrink = 5 }
      or { id = GLYPH, char = character, width = font.characters[character].width })
  end
  node.insert_after(tail, { id = GLUE, width = 0, stretch = 1e6, shrink = 0 })
  return head
end

local function hyphenate_word(glyphs)
  local letters, levels = {}, {}
  for i, glyph in ipairs(glyphs) do letters[i] = glyph.char end
  local word = "." .. table.concat(letters) .. "."
  for first = 1, #word - 1 do
    for last = first + 1, math.min(first + 3, #word) do
      local found = patterns[word:sub(first, last)]
      if found then
        for place, level in pairs(found) do levels[first + place - 2] = math.max(levels[first + place - 2] or 0, level) end
      end
    end
  end
  for i = 2, #glyphs - 3 do
    if (levels[i] or 0) % 2 == 1 then node.insert_after(glyphs[i], { id = HYPHEN, width = 0, penalty = 50 }) end
  end
end

local passes = {
  function(head)
    local glyphs = {}
    for n in node.traverse(head) do
      if n.id == GLYPH then
        glyphs[#glyphs + 1] = n
      else
        if #glyphs >= 5 then hyphenate_word(glyphs) end
        glyphs = {}
      end
    end
  end,
  function(head)
    for n in node.traverse(head, GLYPH) do
      while font.ligatures[n.char] and font.ligatures[n.char][n.next.char] do
        n.char = font.ligatures[n.char][n.next.char]
        n.width = font.characters[n.char].width
        node.remove(n.next)
      end
    end
  end,
  function(head)
    for n in node.traverse(head, GLYPH) do
      local amount = font.kerns[n.char] and font.kerns[n.char][n.next.char]
      if amount then node.insert_after(n, { id = KERN, width = amount }) end
    end
  end,
}

local function break_lines(head)
  local width, stretch, shrink = 0, 0, 0
  local active = { { width = 0, stretch = 0, shrink = 0, demerits = 0 } }
  for n in node.traverse(head) do
    local best
    if n.id == GLUE or n.id == HYPHEN then
      for i = #active, 1, -1 do
        local from = active[i]
        local gap = MEASURE - (width - from.width) - (n.id == HYPHEN and 14 or 0)
        local give = gap < 0 and shrink - from.shrink or stretch - from.stretch + (n.next and 0 or n.stretch)
        local ratio = gap / math.max(give, 1)
        local badness = math.min(math.floor(100 * math.abs(ratio * ratio * ratio)), 10000)
        local demerits = from.demerits + (10 + badness) ^ 2 + (n.penalty or 0) ^ 2
        if ratio < -1 and #active > 1 then
          table.remove(active, i)
        elseif not best or demerits < best.demerits then
          best = { at = n, previous = from, demerits = demerits }
        end
      end
    end
    width, stretch, shrink = width + n.width, stretch + (n.stretch or 0), shrink + (n.shrink or 0)
    if best then
      best.width, best.stretch, best.shrink = width, stretch, shrink
      active[#active + 1] = best
    end
  end
  return active[#active]
end

local function ship_out(head, last_break)
  local ends, lines, line = {}, {}, {}
  while last_break.at do ends[last_break.at], last_break = true, last_break.previous end
  for n in node.traverse(head) do
    if ends[n] then
      lines[#lines + 1], line = table.concat(line) .. (n.id == HYPHEN and "-" or ""), {}
    else
      line[#line + 1] = n.char or (n.id == GLUE and " " or nil)
    end
  end
  return lines
end

local words, seed = {}, 1450
for word in ([[the of a in to was and over office paragraph government efficiently flowing information
  wandering remarkable printer movable first waffle typographical operation finally standing river
  development compositor following difficult arrangement]]):gmatch("%a+") do words[#words + 1] = word end

local count, demerits, sample = 0, 0, nil
for paragraph = 1, 5 * (tonumber(arg[1]) or 120) do
  local text = {}
  for i = 1, 40 + paragraph % 60 do
    seed = seed * 16807 % 2147483647
    text[i] = words[seed % #words + 1]
  end
  local head = to_nodes(table.concat(text, " "))
  for _, pass in ipairs(passes) do pass(head) end
  local last_break = break_lines(head)
  local lines = ship_out(head, last_break)
  count, demerits, sample = count + #lines, demerits + last_break.demerits, lines[2]
end
print(count, ("%.0f"):format(demerits), sample)
