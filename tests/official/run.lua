-- The program behind scripts/official-suite: runs each file of the official suite by itself, in a
-- temporary copy of the suite's folder from which the listed exclusions have been blanked.
local argparse = require "argparse"
local exclusions = require "exclusions"
local shell = require "shell"

-- The others test the reference implementation's bytecode, or need its internal test library.
local FILES = [[attrib big bitwise calls closure constructs coroutine cstack db errors events files gc gengc
  goto literals locals main math nextvar pm sort strings tpack utf8 vararg verybig]]

-- The suite's own switches: no internal tests, no huge sizes, no notices; and nothing that needs a
-- stand-alone interpreter or a Unix shell, except under ember-lua.
local STARTER = "_U, _soft, _nomsg, _port = true, true, true, arg[2] ~= 'lua'\ndofile(arg[1] .. '.lua')\n"
local BACKENDS = { "vm", "walker", "lua" }

local root = table.remove(arg, 1)
local parser = argparse("scripts/official-suite", "Runs the test suite of Lua 5.4.8 on both backends, and through ember-lua.")
parser:argument("folder", "testes/ of https://github.com/lua/lua at the tag v5.4.8.")
parser:argument("files", "Which files, such as `math`; all by default."):args("*")
parser:option("-b --backend", "Only this backend; `lua` is ember-lua."):choices(BACKENDS)
parser:option("--flags", "More flags for `ember run`, as in --flags='--jit-threshold 0'.", "")
parser:option("--tools", "The folder of Ember's executables.", root .. "/build/tools")
parser:option("--timeout", "Seconds allowed for each file.", "120"):convert(tonumber)
local options = parser:parse()
if #options.files == 0 then
  for name in FILES:gmatch("%S+") do table.insert(options.files, name) end
end
for _, name in ipairs(options.files) do
  local path = ("%s/%s.lua"):format(options.folder, name)
  if not io.open(path) then parser:error("cannot open " .. path) end
end

-- Blank lines keep the numbers of the others, which some of the tests check.
local function apply_exclusions(name, backend, source)
  local lines, notes = {}, {}
  for line in source:gmatch("([^\n]*)\n?") do lines[#lines + 1] = line end
  for _, exclusion in ipairs(exclusions[name] or {}) do
    local is_provided = exclusion.needs and io.open(options.folder .. "/" .. exclusion.needs)
    if (exclusion.backend or backend) == backend and not is_provided then
      local first, last, used = exclusion[1], exclusion[2] or exclusion[1], false
      for number, line in ipairs(lines) do
        if first and first <= number and number <= last or exclusion.text and line:find(exclusion.text, 1, true) then
          lines[number], used = "", true
        end
      end
      local place = exclusion.text and "'" .. exclusion.text .. "'" or first == last and first or first .. "-" .. last
      assert(used, ("the exclusion %s matches nothing in %s.lua"):format(place, name))
      notes[#notes + 1] = ("       without %s: %s\n"):format(place, assert(exclusion.reason, "an exclusion needs a reason"))
    end
  end
  return table.concat(lines, "\n") .. "\n", table.concat(notes)
end

local scratch <close> = shell.scratch()
local tools = shell.quote(shell.capture("realpath " .. shell.quote(options.tools)):match("[^\n]*"))
local ember_run = ("%s/ember run -A --max-memory none %s"):format(tools, options.flags)
local commands = { vm = ember_run, walker = ember_run .. " --interp", lua = tools .. "/ember-lua" }
assert(os.execute(("cp -R %s/. %s"):format(shell.quote(options.folder), scratch.path)))
shell.write(scratch.path .. "/starter.lua", STARTER)

local passed, failed = 0, 0
local function run(name, backend)
  local source, notes = apply_exclusions(name, backend, shell.read(("%s/%s.lua"):format(options.folder, name)))
  shell.write(("%s/%s.lua"):format(scratch.path, name), source)
  local output, succeeded, status = shell.capture(
    ("cd %s && : | env -u LUA_PATH timeout %s %s starter.lua %s %s 2>&1")
      :format(scratch.path, options.timeout, commands[backend], name, backend))
  io.write(("%-6s %s (%s)\n"):format(succeeded and "ok" or "FAILED", name, backend), notes)
  if succeeded then
    passed = passed + 1
  else
    failed = failed + 1
    io.write("       exit status ", status, ", after:\n", output:sub(-1200), "\n")
  end
  io.flush()
end

for _, name in ipairs(options.files) do
  for _, backend in ipairs(options.backend and { options.backend } or BACKENDS) do
    -- main.lua tests the stand-alone interpreter, and does nothing under any other.
    if name ~= "main" or backend == "lua" then run(name, backend) end
  end
end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0, true)
