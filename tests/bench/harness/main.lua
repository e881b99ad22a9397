-- The program behind scripts/bench: chooses cases, runs the engines in turn, keeps the best time of
-- each, and checks that they print the same. Its first argument is the project's root.
local applications = require "harness.applications"
local argparse = require "argparse"
local make_groups = require "harness.groups"
local measure = require "harness.measure"
local Report = require "harness.report"
local shell = require "shell"

local root = table.remove(arg, 1)
local parser = argparse("scripts/bench", "Times Ember, with an instruction budget set, beside lua5.4 and luajit.", [[
Groups: programs, control, workloads, libraries (these four by default),
styles, kernels, unseen, unseen-kernels, applications, features,
pauses, walker, stages, repl, native, host, tasks, startup, policy.
Times are in milliseconds. A column A:B says how many times as fast A is as B.

A quick look:  scripts/bench -n 1 -e ember,lua5.4 raytracer workloads/json

]] .. applications.help())
parser:argument("selection", "GROUP, GROUP/CASE, CASE or all."):args("*")
parser:option("-e --engines", "Some of ember,no-jit,walker,lua5.4,luajit,joff,conftest.")
parser:option("-n --repeats", "Runs of each case; the best counts.", "3"):convert(tonumber)
parser:option("--tools", "The folder of Ember's executables.", root .. "/build/tools")
parser:option("--applications", "The folder of checkouts for the applications group."):argname("<folder>")
parser:option("--conftest", "The conftest executable, for the policy group."):argname("<program>")
local options = parser:parse()
if #options.selection == 0 then options.selection = { "programs", "control", "workloads", "libraries" } end

local chosen_engines
if options.engines then
  chosen_engines = {}
  for engine in options.engines:gmatch("[^,]+") do
    if not (",ember,no-jit,walker,lua5.4,luajit,joff,conftest,"):find("," .. engine .. ",", 1, true) then
      parser:error("unknown engine '" .. engine .. "'")
    end
    chosen_engines[#chosen_engines + 1] = engine
  end
end

local scratch <close> = shell.scratch()
-- Some cases run in another folder.
local tools = shell.capture("realpath -m -- " .. shell.quote(options.tools)):match("[^\n]+")
local groups = make_groups(root, tools, scratch.path, options)

local function refuse(message)
  io.stderr:write("error: ", message, "\n")
  os.exit(2, true)
end

-- A bare case name means the first group that has such a case.
for _, word in ipairs(options.selection) do
  local found = false
  for _, group in ipairs(groups) do
    for _, case in ipairs(group.cases) do
      if word == "all" and case.obstacle and not (group.name == "applications" and options.applications) then
        io.stderr:write("skipping ", group.name, "/", case.name, ": ", case.obstacle, "\n")
      elseif word == "all" or word == group.name or word == group.name .. "/" .. case.name
        or (word == case.name and not found) then
        if case.obstacle then refuse(case.obstacle) end
        case.chosen, group.chosen, found = true, true, true
      end
    end
  end
  if not found then refuse("no group or case is named '" .. word .. "'") end
end

-- The rows that one run gives. A self-timed script prints a line of name, seconds and answer for
-- each thing that it times.
local function rows_of(group, case, result)
  if not group.self_timed then
    result.name = case.name
    if case.answer then result.output = case.answer(result.output) end
    return { result }
  end
  local rows = {}
  for name, seconds, answer in result.output:gmatch("([^\t\n]+)\t([^\t\n]+)\t([^\n]*)") do
    rows[#rows + 1] = { name = name, seconds = tonumber(seconds), output = answer }
  end
  if group.add_rows then group.add_rows(rows, case, result) end
  return rows
end

local all_well = true

-- Engines take turns, so that a busy moment on the machine does not fall on one of them alone.
local function time_case(group, case, engines, report)
  local names, best, first_output, differs, failed = {}, {}, {}, {}, {}
  if case.prepare then case.prepare() end
  for _ = 1, options.repeats do
    for _, engine in ipairs(engines) do
      local command = not failed[engine] and case.command(engine)
      local result = command and measure(command, scratch.path, case.runs or group.runs, case.status or 0)
      if command and not result then
        io.stderr:write("failed: ", command, "\n")
        failed[engine], all_well = true, false
      end
      for _, row in ipairs(result and rows_of(group, case, result) or {}) do
        if not best[row.name] then
          names[#names + 1], best[row.name], first_output[row.name] = row.name, {}, case.expected or row.output
        end
        if row.output ~= first_output[row.name] then differs[row.name], all_well = true, false end
        local known = best[row.name][engine]
        if not known or row.seconds < known.seconds then best[row.name][engine] = row end
      end
    end
  end
  for _, name in ipairs(names) do report:row(name, best[name], differs[name] and "OUTPUTS DIFFER") end
end

for _, group in ipairs(groups) do
  if group.chosen and group.own_report then
    print()
    io.stdout:flush()
    all_well = os.execute(group.own_report) and all_well
  elseif group.chosen then
    local engines = chosen_engines or group.engines
    local report = Report.start(group.name .. " (ms)", engines)
    for _, case in ipairs(group.cases) do
      if case.chosen then time_case(group, case, engines, report) end
    end
    report:finish()
  end
end
os.exit(all_well, true)
