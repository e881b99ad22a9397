-- A hook overwrites variables, loop states and temporaries at random. The function may then fail or
-- never end, but the backend must stay sound.
-- flags: --allow-debug --seed 1
local closable = setmetatable({}, { __close = function() end })
local values = { false, 1, 2.5, "s", {}, type, math.mininteger, -1, 0, 1 << 40, function() end,
  coroutine.create(type), next, closable }

local function victim(...)
  local t = { 1, 2, 3, x = 1, y = 2, ... }
  for i = 1, 3 do
    for j = 1.0, 2 do t[i] = i .. j .. "x" end
  end
  for key, value in pairs(t) do
    local _ <close> = closable
    ;(function() return key, value end)()
  end
  for i, value in ipairs(t) do t.z = { i, value, select("#", ...), table.unpack(t) } end
  return pcall(string.len, "x"), ...
end

local finished, failed = 0, 0
for _ = 1, 300 do
  local thread, steps = coroutine.create(victim), 0
  debug.sethook(thread, function()
    steps = steps + 1
    if steps > 1000 then error("enough") end
    if math.random(40) == 1 then debug.setlocal(2, math.random(-2, 18), values[math.random(#values + 1)]) end
  end, "crl", math.random(3))
  if coroutine.resume(thread, 1, 2) then finished = finished + 1 else failed = failed + 1 end
  coroutine.close(thread)
end
print(finished > 0, failed > 0) -- expect: true	true
