-- Two hundred locals are allowed, and more are refused.
local function locals(count)
  return "local first = 1 " .. ("local v = first "):rep(count - 2) .. "local last = v + 1 return first + last"
end
print(load(locals(200))())
-- expect: 3
print(select(2, load(locals(201))):match("too many local variables"))
-- expect: too many local variables
print(load("return select('#'" .. (", 1"):rep(240) .. ")")())
-- expect: 240
