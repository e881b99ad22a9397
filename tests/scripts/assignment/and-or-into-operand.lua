-- Assigning an and/or chain to one of its own operands disturbs nothing else.
local function no() return false end
local function fallback() return "dflt" end
local function pick(name, size)
  local untouched
  name = no() and "other" or name
  size = size or fallback()
  return name, size, untouched
end
print(pick("ember"))
-- expect: ember	dflt	nil
