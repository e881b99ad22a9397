-- An error while closing replaces the one in flight, and the other variables still close.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

local function failing(name)
  return setmetatable({}, { __close = function(_, problem) error(name .. " after " .. tostring(problem), 0) end })
end
print(pcall(function()
  local a <close> = failing "a"
  local b <close> = failing "b"
end))
-- expect: false	a after b after nil
print(xpcall(function()
  local a <close> = failing "a"
  error("body", 0)
end, function(problem) return "<" .. problem .. ">" end))
-- expect: false	<a after <body>>
try "local thing <close> = {}"
-- expect: test:1: variable 'thing' got a non-closable value
try "for _ in next, {}, nil, 42 do end"
-- expect: test:1: variable '(for state)' got a non-closable value
