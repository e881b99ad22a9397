-- A local that the program never assigns to can still change under a hot loop.
-- flags: --allow-debug
local function run()
  local value = 1
  local function peek() return value end
  local last
  for pass = 1, 40 do
    debug.setupvalue(peek, 1, pass < 40 and pass or "changed")
    last = value
  end
  return last
end
print(run(), run()) -- expect: changed	changed
