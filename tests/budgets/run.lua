-- run.lua                 lists the worst cases, and fails if a library function has none
-- run.lua NAME [endless]  runs one, which should end in a budget error after printing "ready"
local cases = {}
for _, module in ipairs { "library_cases", "string_cases", "system_cases", "language_cases", "memory_cases" } do
  for name, case in pairs(require(module)) do cases[name] = case end
end

local function check_coverage()
  local seen, covered = {}, {}
  for name in pairs(cases) do covered[name:match("^%S+")] = true end
  local function walk(value, name)
    if seen[value] then return end
    if type(value) == "function" and debug.getinfo(value, "S").what == "C" then
      seen[value] = true
      assert(covered[name], name .. " has no worst case")
    elseif type(value) == "table" and value ~= package.loaded and value ~= _G then
      seen[value] = true
      for key, field in pairs(value) do walk(field, name .. "." .. key) end
    end
  end
  for name, value in pairs(_G) do walk(value, name) end
  walk(require "ember.json", "json")
  walk(getmetatable(io.stdout).__index, "file")
  walk(getmetatable(io.stdout), "file")
  walk(getmetatable(""), "string")
end

local name, endless = ...
if not name then
  check_coverage()
  for each in pairs(cases) do print(each) end
  return
end

-- One whole pass comes before "ready", so a case cannot succeed by running out early.
local case = cases[name]
local source = "%s\nfor pass = 0, %d do\nif pass == %d then io.stderr:write('ready\\n') end\ndo %s end\nend"
local passes = endless and math.maxinteger or case.passes
assert(load(source:format(case.setup, passes, case.once and 0 or 1, case.pass), "=" .. name))()
