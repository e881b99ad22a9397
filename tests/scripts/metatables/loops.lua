-- A cycle of __index or __newindex tables is an error, not a hang.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "local t = {} setmetatable(t, { __index = t }) return t.x"
-- expect: test:1: '__index' chain too long; possible loop
try "local t = {} setmetatable(t, { __newindex = t }) t.x = 1"
-- expect: test:1: '__newindex' chain too long; possible loop
