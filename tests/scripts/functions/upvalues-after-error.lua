-- An error closes the variables of the frames that it unwinds.
local get
pcall(function()
  local kept = "kept"
  get = function() return kept end
  error()
end)
local function scribble(a, b, c, d) return a, b, c, d end
scribble(1, 2, 3, 4)
print(get())
-- expect: kept
