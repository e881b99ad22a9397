-- Random numbers stay in range, reach both ends, and repeat for a seed.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local seen, in_range = {}, true
for _ = 1, 200 do
  local fraction = math.random()
  seen[math.random(-1, 1)] = true
  in_range = in_range and fraction >= 0 and fraction < 1 and math.random(1) == 1
end
print(in_range, seen[-2], seen[-1], seen[0], seen[1], seen[2])
-- expect: true	nil	true	true	true	nil
math.randomseed(42)
local first = math.random(0)
math.randomseed(42)
print(first == math.random(0), math.type(math.random(math.mininteger, math.maxinteger)))
-- expect: true	integer
try "math.random(2, 1)"
-- expect: test:1: bad argument #1 to 'random' (interval is empty)
try "math.random(1, 2, 3)"
-- expect: test:1: wrong number of arguments
