-- A chunk that is loaded again and again shares its code, and nothing else.
local counters = {}
for i = 1, 40 do counters[i] = load("local n = ... return function() n = n + step return n end", "=counter", "t", { step = i })(i) end
local sum = 0
for _ = 1, 100 do for _, counter in ipairs(counters) do sum = sum + counter() end end
print(sum) -- expect: 4223000

-- The name is part of what is loaded, and so is the mode.
for i = 1, 40 do
  local name = "=chunk" .. i % 2
  assert(select(2, pcall(load("error('here')", name))) == name:sub(2) .. ":1: here")
  assert(load("return 1", "=one", "t") and not load("return 1", "=one", "b"))
end

-- Each main function has an `_ENV` of its own, even if it assigns to it.
local functions = {}
for i = 1, 40 do functions[i] = load("local old = x _ENV = { x = ... } return old", "=swap", "t", { x = i }) end
for i, each in ipairs(functions) do assert(each(-i) == i) end
for i, each in ipairs(functions) do assert(each() == -i) end
print(functions[39] ~= functions[40]) -- expect: true

-- The same goes for dumps, across collections, and for more chunks than are remembered.
local dump = string.dump(function(a) return a * 2 end)
for i = 1, 600 do
  assert(load(dump, "dump", "b")(i) == 2 * i and load("return " .. i % 250)() == i % 250)
  if i % 50 == 0 then collectgarbage() end
end
print "done" -- expect: done
