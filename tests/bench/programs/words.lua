-- Dictionary work in a plain scripting style, with global functions: word counts, pairs of
-- words, anagram classes, a trie, and spelling suggestions.
SYLLABLES = { "ka", "ro", "mi", "ten", "sul", "a", "or", "ne", "bri", "ot", "la", "im", "du", "es" }
seed = 99

function roll(n)
  seed = seed * 16807 % 2147483647
  return seed % n + 1
end

function make_text(length)
  local words = {}
  for i = 1, length do
    local word = ""
    for _ = 1, roll(4) do word = word .. SYLLABLES[roll(roll(#SYLLABLES))] end
    words[i] = word
  end
  return table.concat(words, " ")
end

function count_keys(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end

function count_words(text)
  local counts, followers, previous = {}, {}, ""
  for word in string.gmatch(text, "%a+") do
    counts[word] = (counts[word] or 0) + 1
    followers[previous] = followers[previous] or {}
    followers[previous][word] = (followers[previous][word] or 0) + 1
    previous = word
  end
  return counts, followers
end

function most_frequent(counts)
  local best, best_count = nil, 0
  for word, count in pairs(counts) do
    if count > best_count or (count == best_count and word < best) then best, best_count = word, count end
  end
  return best, best_count
end

function anagram_classes(counts)
  local classes = {}
  for word in pairs(counts) do
    local letters = {}
    for i = 1, #word do letters[i] = string.sub(word, i, i) end
    table.sort(letters)
    local key = table.concat(letters)
    if classes[key] == nil then classes[key] = {} end
    table.insert(classes[key], word)
  end
  return classes
end

function build_trie(counts)
  local root = {}
  for word, count in pairs(counts) do
    local node = root
    for letter in string.gmatch(word, ".") do
      if not node[letter] then node[letter] = {} end
      node = node[letter]
    end
    node.count = count
  end
  return root
end

function trie_total(node)
  local total = 0
  for key, value in pairs(node) do
    total = total + (key == "count" and value or trie_total(value))
  end
  return total
end

function suggestions(word, counts)
  local found = {}
  for i = 1, #word do
    local before, after = string.sub(word, 1, i - 1), string.sub(word, i + 1)
    found[before .. after] = counts[before .. after]
    for _, vowel in ipairs { "a", "e", "i", "o", "u" } do
      local candidate = before .. vowel .. after
      found[candidate] = counts[candidate]
    end
  end
  return found
end

local checksum = 0
for _ = 1, tonumber(arg[1]) or 18 do
  local counts, followers = count_words(make_text(25000))
  checksum = checksum + count_keys(anagram_classes(counts)) + trie_total(build_trie(counts).k)
  for word, following in pairs(followers) do
    checksum = checksum + #most_frequent(following)
    if #word == 6 then checksum = checksum + count_keys(suggestions(word, counts)) end
  end
  for word, count in pairs(counts) do
    if count == 1 then counts[word] = nil end
  end
  print(count_keys(counts), most_frequent(counts))
end
print(checksum)
