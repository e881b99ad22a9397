-- flags: --max-instructions 4e6
-- A message that is raised again at every level stops growing where Lua could not have gone.
local function descend(depth)
  if depth == 0 then error("bottom") end
  assert(pcall(descend, depth - 1))
end
print(select(2, select(2, pcall(descend, 150)):gsub(":5: ", "")))
-- expect: 150
local _, message = pcall(descend, 5000)
print(#message < 20000, message:sub(-10))
-- expect: true	:4: bottom
local function plain(depth) return depth > 0 and 1 + plain(depth - 1) or error(("x"):rep(5000)) end
print(select(2, pcall(plain, 1000)):match(":%d+: x"))
-- expect: :12: x
