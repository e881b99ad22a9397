-- A local keeps its object alive to the end of its scope, whichever metamethod runs the collector,
-- and lets go of it as soon as it is assigned.
local weak = setmetatable({}, { __mode = "v" })
local collects = false
local function handler() if collects then collectgarbage() end return 1 end
local meta = {}
for event in ("add unm len index newindex eq lt le concat call"):gmatch("%a+") do meta["__" .. event] = handler end
local operations = { "_ = p + 1", "_ = -p", "_ = #p", "_ = p.x", "p.x = 1", "_ = p == q", "_ = p < q", "_ = p <= q",
  "_ = p .. 1", "p()" }

-- Warms the function up with `warm`, so that the metamethod may also come only after an exit.
local function survives(body, strip, warm)
  local source = "local weak = ... return function(p, q) local _ local keep = {} weak[1] = keep "
    .. body .. " return weak[1] ~= nil end"
  local f = load(string.dump(load(source), strip))(weak)
  local p, q = setmetatable({}, meta), setmetatable({}, meta)
  collects = false
  for _ = 1, 20 do f(warm or p, q) end
  collects = true
  return f(p, q)
end

local lost, stuck = {}, {}
for _, operation in ipairs(operations) do
  if not (survives(operation, false) and survives(operation, true)) then lost[#lost + 1] = operation end
end
if not survives("_ = p + 1", false, 5) then lost[#lost + 1] = "after an exit" end
for _, release in ipairs { "keep = nil", "keep = 0", "keep = 'x'" } do
  if survives("tostring(p) " .. release .. " _ = p + 1", false) then stuck[#stuck + 1] = release end
end
print(#lost, table.unpack(lost))
print(#stuck, table.unpack(stuck))
-- expect: 0
-- expect: 0
