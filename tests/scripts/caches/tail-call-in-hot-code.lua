-- Small functions end in tail calls of large ones, of library functions and of callable tables.
local function large(n, ...)
  if n == 100 then print(debug.getinfo(1, "t").istailcall, debug.getinfo(2, "l").currentline) end
  return n, ...
end
local callees = { large, math.abs, setmetatable({}, { __call = function(_, n) return -n end }) }
local function pass(callee, n) return callee(n, 1, 2) end
local function locate(text) return text:find "b+" end

local total = 0
for i = 1, 160 do
  local first, second = pass(callees[i <= 120 and 1 or i % 3 + 1], i)
  total = total + first + (second or 0) + select("#", locate(i % 2 == 0 and "abb" or "a"))
end
print(total)
-- expect: true	12
-- expect: 9613
