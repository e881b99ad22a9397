-- Bytes above 127 are large numbers in hot code too, on either side of any comparison.
local text, counts = ("\200a\127\128"):rep(30), { 0, 0, 0, 0 }
for i = 1, #text do
  if text:byte(i) < 100 then counts[1] = counts[1] + 1 end
  if text:byte(i) <= 127 then counts[2] = counts[2] + 1 end
  if 100 < text:byte(i) then counts[3] = counts[3] + 1 end
  if text:sub(i, i) >= "b" then counts[4] = counts[4] + 1 end
end
print(table.unpack(counts))
-- expect: 30	60	90	90
