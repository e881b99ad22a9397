-- The level chooses whose line is reported.
local chunk = load([[
  local level = ...
  local function inner() error("oops", level) end
  local function outer() inner() end
  outer()
]], "=test")
for level = 0, 4 do print(pcall(chunk, level)) end
-- expect: false	oops
-- expect: false	test:2: oops
-- expect: false	test:3: oops
-- expect: false	test:4: oops
-- expect: false	oops
