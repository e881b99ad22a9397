-- Work on the bytes of a long string of DNA: Adler's checksum, Knuth, Morris and Pratt's search,
-- and counts of each run of six bases.
local byte = string.byte

local function adler(text)
  local a, b = 1, 0
  for i = 1, #text do
    a = (a + byte(text, i)) % 65521
    b = (b + a) % 65521
  end
  return b * 65536 + a
end

local function occurrences(text, word)
  local fallback, matched, count = { 0 }, 0, 0
  for i = 2, #word do
    while matched > 0 and byte(word, matched + 1) ~= byte(word, i) do matched = fallback[matched] end
    if byte(word, matched + 1) == byte(word, i) then matched = matched + 1 end
    fallback[i] = matched
  end
  matched = 0
  for i = 1, #text do
    local base = byte(text, i)
    while matched > 0 and byte(word, matched + 1) ~= base do matched = fallback[matched] end
    if byte(word, matched + 1) == base then matched = matched + 1 end
    if matched == #word then count, matched = count + 1, fallback[matched] end
  end
  return count
end

local CODES = { [byte "a"] = 0, [byte "c"] = 1, [byte "g"] = 2, [byte "t"] = 3 }
local function commonest_run(text)
  local counts, run, best = {}, 0, 0
  for i = 1, #text do
    run = (run * 4 + CODES[byte(text, i)]) % 4096
    counts[run] = (counts[run] or 0) + 1
    if counts[run] > best then best = counts[run] end
  end
  return best
end

local bases, state = {}, 77
for i = 1, 500 * (tonumber(arg[1]) or 1200) do
  state = state * 16807 % 2147483647
  local pick = state % 4 + 1
  bases[i] = ("acgt"):sub(pick, pick)
end
local text = table.concat(bases)
print(adler(text), commonest_run(text))
for _, word in ipairs { "acacag", "ttt", "gattaca", "cgcgcgcg", "tagg" } do print(word, occurrences(text, word)) end
