-- A contest entry: a suffix array by prefix doubling and counting sort, the common prefixes of
-- neighbours, and the inversions of the result by a Fenwick tree.
n = 1000 * (tonumber(arg[1]) or 180)
s, sa, rank, lcp = {}, {}, {}, {}

local x = 1
for i = 1, n do
  x = x * 16807 % 2147483647
  s[i] = (i > 500 and i % 300 < 60) and s[i - 487] or x % 4 + 1
end

function sort_by_rank(order, classes)
  local count = {}
  for c = 0, classes do count[c] = 0 end
  for i = 1, n do count[rank[i]] = count[rank[i]] + 1 end
  for c = 1, classes do count[c] = count[c] + count[c - 1] end
  for i = n, 1, -1 do
    local c = rank[order[i]]
    sa[count[c]] = order[i]
    count[c] = count[c] - 1
  end
end

local other, classes, k = {}, 4, 1
for i = 1, n do rank[i], other[i], sa[i] = s[i], i, 0 end
sort_by_rank(other, classes)
while classes < n do
  local p = 0
  for i = n - k + 1, n do p = p + 1; other[p] = i end
  for i = 1, n do
    if sa[i] > k then p = p + 1; other[p] = sa[i] - k end
  end
  sort_by_rank(other, classes)
  rank, other = other, rank
  classes, rank[sa[1]] = 1, 1
  for i = 2, n do
    local a, b = sa[i - 1], sa[i]
    if other[a] ~= other[b] or other[a + k] ~= other[b + k] then classes = classes + 1 end
    rank[b] = classes
  end
  k = k * 2
end

local h, repeats = 0, 0
for i = 1, n do
  local j = sa[rank[i] - 1]
  if j then
    while s[i + h] == s[j + h] do h = h + 1 end
  else
    h = 0
  end
  lcp[i], repeats = h, repeats + h
  if h > 0 then h = h - 1 end
end

local tree, lowest_bit, inversions = {}, {}, 0
for i = 1, n do tree[i], lowest_bit[i] = 0, i % 2 == 1 and 1 or 2 * lowest_bit[i / 2] end
for i = n, 1, -1 do
  local j = sa[i]
  while j > 0 do inversions, j = inversions + tree[j], j - lowest_bit[j] end
  j = sa[i]
  while j <= n do tree[j], j = tree[j] + 1, j + lowest_bit[j] end
end
print(sa[1], lcp[501], repeats, inversions)
