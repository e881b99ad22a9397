-- A warm call site sees a method replaced, shadowed or removed anywhere in the chain.
local Base = { name = function() return "base" end }
local Middle = setmetatable({}, { __index = Base })
local meta = { __index = Middle }
local object = setmetatable({}, meta)
local function ask()
  local answer
  for _ = 1, 30 do answer = object:name() end
  return answer
end
local function says(word) return function() return word end end
print(ask())
-- expect: base
Base.name = says "replaced"
print(ask())
-- expect: replaced
rawset(Middle, "name", says "middle")
print(ask())
-- expect: middle
object.name = says "own"
print(ask())
-- expect: own
object.name, Middle.name = nil, nil
print(ask())
-- expect: replaced
setmetatable(Middle, { __index = { name = says "adopted" } })
print(ask())
-- expect: adopted
meta.__index = function() return says "computed" end
print(ask())
-- expect: computed
