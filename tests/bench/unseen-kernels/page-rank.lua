-- Pages are ranked by the power method, over lists of links.
local size, state = tonumber(arg[1]) or 200, 1998
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local n, links, rank = 50 * size, {}, {}
for page = 1, n do
  links[page], rank[page] = {}, 1 / n
  for i = 1, random(16) - 1 do links[page][i] = random(random(n)) end
end
for _ = 1, 150 do
  local new, lost = {}, 0
  for page = 1, n do new[page] = 0 end
  for page, targets in ipairs(links) do
    if #targets == 0 then lost = lost + rank[page] end
    for i = 1, #targets do new[targets[i]] = new[targets[i]] + rank[page] / #targets end
  end
  for page = 1, n do new[page] = (0.15 + 0.85 * lost) / n + 0.85 * new[page] end
  rank = new
end
print(("%.9f %.9f"):format(rank[1], rank[n]))
