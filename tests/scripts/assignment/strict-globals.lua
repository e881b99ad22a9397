-- A metatable on the globals sees reads and writes of absent names only.
present = 1
setmetatable(_G, {
  __index = function(_, name) return "no " .. name end,
  __newindex = function(globals, name, value) rawset(globals, name, value and value * 2) end,
})
for i = 1, 3 do
  print(present, fresh)
  fresh, present = i, nil
  if i == 2 then fresh = nil end
end
-- expect: 1	no fresh
-- expect: no present	2
-- expect: no present	no fresh
