-- The program behind scripts/lox-suite: runs each Lox file of a folder through share/examples/lox
-- on both backends, and checks it against its comments, which follow the conventions of the tests
-- of "Crafting Interpreters".
local argparse = require "argparse"
local shell = require "shell"

-- These measure speed, or test the limits and the early stages of the book's own interpreters.
local SKIPPED = { benchmark = true, limit = true, scanning = true, expressions = true }

local root = table.remove(arg, 1)
local parser = argparse("scripts/lox-suite", "Runs Lox tests through the example front end, on both backends.")
parser:argument("folder", "Such as test/ of https://github.com/munificent/craftinginterpreters.")
parser:option("--tools", "The folder of Ember's executables.", root .. "/build/tools")
local options = parser:parse()

local function tool(name) return shell.quote(options.tools .. "/" .. name) end

local FRONT_END = tool "ember" .. " run " .. shell.quote(root .. "/share/examples/lox/main.ember")
local BACKENDS = { { "vm", tool "ember-compile" .. " | " .. tool "ember-vm" }, { "walker", tool "ember-interp" } }

-- The stdout and stderr that a test's comments ask for. "[c line N]" is for the book's C interpreter only.
local function expectations(source)
  local output, errors, number = "", "", 0
  for line in source:gmatch("([^\n]*)\n?") do
    number = number + 1
    local printed = line:match("// expect: ?(.*)")
    local at_run_time = line:match("// expect runtime error: (.*)")
    local here = line:match("// (Error.*)")
    local elsewhere = line:gsub("%[java ", "["):match("// (%[line %d+%] Error.*)")
    if printed then
      output = output .. printed .. "\n"
    elseif at_run_time then
      errors = ("%s\n[line %d]\n"):format(at_run_time, number)
    elseif here or elsewhere then
      errors = errors .. (elsewhere or ("[line %d] %s"):format(number, here)) .. "\n"
    end
  end
  return output, errors
end

local scratch <close> = shell.scratch()
local errors_path = scratch.path .. "/errors"
local count, failures = 0, 0
for _, path in ipairs(shell.find(options.folder, "*.lox")) do
  if not SKIPPED[path:match("([^/]*)/[^/]*$")] then
    count = count + 1
    local wanted_output, wanted_errors = expectations(shell.read(path))
    for _, backend in ipairs(BACKENDS) do
      local output, _, status = shell.capture(("{ %s < %s | %s; } 2>%s"):format(FRONT_END, shell.quote(path), backend[2], errors_path))
      local errors = shell.read(errors_path)
      if output ~= wanted_output or errors ~= wanted_errors or status ~= (wanted_errors == "" and 0 or 1) then
        failures = failures + 1
        print(("FAILED %s (%s)\n--- wanted\n%s%s--- got status %d\n%s%s"):format(path, backend[1], wanted_output, wanted_errors, status, output, errors))
      end
    end
  end
end
print(("%d tests on both backends, %d failures"):format(count, failures))
os.exit(count > 0 and failures == 0, true)
