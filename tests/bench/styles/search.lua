-- A full-text search engine: an analyser made of filters, an inverted index with positions, a
-- query language with phrases and exclusions, BM25 ranking, and highlighted snippets.
local seed = 8086
local function pick(list)
  seed = seed * 16807 % 2147483647
  local r = seed / 2147483647
  return list[math.floor(r * r * #list) + 1]
end

local function words_of(text)
  local words = {}
  for word in text:gmatch("[%w']+") do words[#words + 1] = word end
  return words
end

local roots = words_of [[the of and report market engine travel garden paint light stream record
  plant harbour signal train bridge winter school design process connect govern farm trade
  print camp fish hunt build mail forest climb sail cook guard count march paper mirror]]
local endings = { "", "", "", "s", "ing", "ed", "er", "ers", "'s", "ment" }
local STOP = { the = true, of = true, ["and"] = true }
local SUFFIXES = { "ment", "ing", "ers", "er", "ed", "s" }

local filters = {
  string.lower,
  function(word) return (word:gsub("'s$", "")) end,
  function(word)
    for _, suffix in ipairs(SUFFIXES) do
      if #word > #suffix + 2 and word:sub(-#suffix) == suffix then return word:sub(1, -#suffix - 1) end
    end
    return word
  end,
  function(word) return not STOP[word] and word or nil end,
}

local function analyse(word)
  for _, filter in ipairs(filters) do
    word = filter(word)
    if not word then return nil end
  end
  return word
end

local function new_index()
  local index, documents, postings, total_length = {}, {}, {}, 0

  function index.add(text)
    local id, words = #documents + 1, words_of(text)
    documents[id], total_length = { text = text, length = #words }, total_length + #words
    for position, word in ipairs(words) do
      local term = analyse(word)
      if term then
        postings[term] = postings[term] or {}
        local list = postings[term]
        if #list == 0 or list[#list].id ~= id then list[#list + 1] = { id = id, positions = {} } end
        table.insert(list[#list].positions, position)
      end
    end
  end

  local function followed_by(first, second)
    local result, i, j = {}, 1, 1
    while first[i] and second[j] do
      local a, b = first[i], second[j]
      if a.id == b.id then
        local before, positions = {}, {}
        for _, position in ipairs(a.positions) do before[position + 1] = true end
        for _, position in ipairs(b.positions) do
          if before[position] then positions[#positions + 1] = position end
        end
        if #positions > 0 then result[#result + 1] = { id = a.id, positions = positions } end
      end
      if a.id <= b.id then i = i + 1 else j = j + 1 end
    end
    return result
  end

  local function snippet(id, terms)
    return (documents[id].text:sub(1, 120):gsub("[%w']+", function(word)
      if terms[analyse(word) or ""] then return "<b>" .. word .. "</b>" end
    end))
  end

  function index.search(query, limit)
    local scores, banned, terms = {}, {}, {}
    for sign, clause in query:gmatch("(%-?)([^%s]+)") do
      local matches
      for _, word in ipairs(words_of(clause)) do
        local term = analyse(word)
        if term then
          terms[term] = true
          matches = matches and followed_by(matches, postings[term] or {}) or postings[term] or {}
        end
      end
      matches = matches or {}
      local rarity = math.log(1 + (#documents - #matches + 0.5) / (#matches + 0.5))
      for _, match in ipairs(matches) do
        local count, relative = #match.positions, documents[match.id].length * #documents / total_length
        scores[match.id] = (scores[match.id] or 0) + rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * relative))
        if sign == "-" then banned[match.id] = true end
      end
    end
    local ranked = {}
    for id, score in pairs(scores) do
      if not banned[id] then ranked[#ranked + 1] = { id = id, score = score } end
    end
    table.sort(ranked, function(a, b)
      if a.score ~= b.score then return a.score > b.score end
      return a.id < b.id
    end)
    local page = {}
    for rank = 1, math.min(limit, #ranked) do page[rank] = snippet(ranked[rank].id, terms) end
    return page, #ranked
  end

  return index
end

local function word() return pick(roots) .. pick(endings) end

local found, bytes, last = 0, 0, nil
for _ = 1, tonumber(arg[1]) or 40 do
  local index = new_index()
  for id = 1, 150 do
    local sentences = {}
    for s = 1, 2 + id % 5 do
      local words = {}
      for w = 1, 6 + (id + s) % 9 do words[w] = word() end
      sentences[s] = table.concat(words, " "):gsub("^%l", string.upper) .. "."
    end
    index.add(table.concat(sentences, " "))
  end
  for _ = 1, 50 do
    local page, count = index.search(("%s %s+%s %s -%s"):format(word(), word(), word(), word(), word()), 3)
    found, bytes, last = found + count, bytes + #table.concat(page), page[1] or last
  end
end
print(found, bytes, last)
