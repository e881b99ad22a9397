-- Varargs keep their nils, and expand only at the end of a list.
local function show(first, ...)
  local a, b = ...
  return first, select("#", ...), a, b, (...), ...
end
print(show())
-- expect: nil	0	nil	nil	nil
print(show(1, nil))
-- expect: 1	1	nil	nil	nil	nil
print(show(1, 2, nil, 4, nil))
-- expect: 1	4	2	nil	2	2	nil	4	nil
local function middle(...) return ..., "end" end
print(middle(1, 2))
-- expect: 1	end
print(middle())
-- expect: nil	end
local function captured(x, ...)
  local get = function() return x end
  x = select("#", ...)
  return get(), #{ ... }
end
print(captured(0, "a", "b"))
-- expect: 2	2
