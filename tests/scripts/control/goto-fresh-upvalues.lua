-- Leaving a scope by goto or break gives each closure its own variable.
local getters = {}
for _, word in ipairs { "ash", "coal", "soot" } do
  do
    local loud = word:upper()
    getters[#getters + 1] = function() return loud end
    if word == "soot" then break end
    goto skip
  end
  ::skip::
end
local a, b, c, d, e, f = 1, 2, 3, 4, 5, 6 -- reuse the loop's slots
for _, get in ipairs(getters) do print(get()) end
-- expect: ASH
-- expect: COAL
-- expect: SOOT
