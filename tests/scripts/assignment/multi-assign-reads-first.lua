-- Every right-hand value is read before any target is written.
local p, q, r = "p", "q", "r"
p, q, r = q, r, p
print(p, q, r)
-- expect: q	r	p
local row = { "left", "mid", "right" }
row[1], row[3] = row[3], row[1]
print(table.concat(row, " "))
-- expect: right mid left
local lo, hi = 2, 5
lo, hi = hi * 10, lo + hi
print(lo, hi)
-- expect: 50	7
