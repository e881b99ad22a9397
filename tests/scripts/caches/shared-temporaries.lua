-- A hot loop builds a small DAG of temporary tables: 40 tables a pass, 4,000 passes.
local function run(limit)
  local n = 0
  for i = 1, 4000 do
    local t = {i}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    t = {t, t} t = {t, t} t = {t, t} t = {t, t} t = {t, t}
    if i > limit then return t end
    n = n + 1
  end
  return n
end
print(run(1e9))
-- expect: 4000
