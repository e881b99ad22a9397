-- The collector skips frames that have not run since it saw them. These change them all the same:
-- an open upvalue, and returning to a frame and calling again.
local function descend(level, set_outer)
  local own, shared = { level }, false
  if level == 0 then
    for i = 1, 20 do set_outer { i } end
    return 0
  end
  local set = level == 90 and function(value) shared = value end or set_outer
  local sum = descend(level - 1, set)
  if level % 30 == 0 then
    own = { own[1] + 1 }
    sum = sum + descend(level // 3 - 1, set)
  end
  return sum + own[1] + (shared and shared[1] or 0)
end
print(descend(100)) -- expect: 5743
