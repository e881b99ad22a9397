-- The program behind scripts/differential. It writes batches of generated programs, runs each batch
-- once on every engine, and compares what they print and how many instructions the VM counts.
local argparse = require "argparse"
local shell = require "shell"

local GENERATORS = { broad = require "broad.program", swarm = require "swarm.program" }
local BATCH_SIZE = 100

local root = table.remove(arg, 1)
local parser = argparse("scripts/differential", "Compares lua5.4, the walker, the VM and the JIT on random programs.", [[
An engine is lua5.4, walker, no-jit, jit-N (that threshold), jit-stress, gc-stress, gc-every-N or
gc-slices-N, or several joined by +, as in jit-5+gc-every-7. Flags after -- go to each of Ember's engines.]])
parser:option("-n --count", "How many programs.", "1000"):convert(tonumber)
parser:option("-s --seed", "The first program's seed.", "1"):convert(tonumber)
parser:option("-k --kind", "Programs of a few dense features, of the whole language, or nine to one.", "mixed")
  :choices { "swarm", "broad", "mixed" }
parser:option("-e --engines", "Which to compare with the reference.", "walker,no-jit,jit-0,jit-5,jit-stress")
parser:option("-r --reference", "The engine that is taken to be right.", "lua5.4")
parser:option("-j --jobs", "How many processes share the programs.", "1"):convert(tonumber)
parser:option("--tools", "The folder of Ember's executables.", root .. "/build/tools")
parser:option("--save", "The folder for programs that diverge.", ".")
parser:option("--limit", "Stop a job after this many divergences.", "5"):convert(tonumber)
parser:flag("--print", "Write the programs to standard output as one script, and run nothing.")
parser:argument("flags", "More flags for Ember, after --."):args("*")
local options = parser:parse()

local HARNESS = shell.read(root .. "/tests/generator/harness.lua")

local function batch_text(first, last)
  local parts = { HARNESS }
  for seed = first, last do
    local generate = GENERATORS[options.kind] or GENERATORS[seed % 10 == 0 and "broad" or "swarm"]
    parts[#parts + 1] = ("run(%d, [==[\n%s]==])\n"):format(seed, generate(seed))
  end
  return table.concat(parts, "\n")
end

local function quoted(words)
  local result = {}
  for index, word in ipairs(words) do result[index] = shell.quote(tostring(word)) end
  return table.concat(result, " ")
end

local ENGINE_FLAGS = {
  { "^walker$", "--interp" },
  { "^no%-jit$", "--no-jit" },
  { "^jit%-(%d+)$", "--jit-threshold %1" },
  -- A fixed seed, so that a saved program can be run again. The programs vary instead.
  { "^jit%-stress$", "--jit-threshold 8 --jit-stress 1" },
  { "^gc%-stress$", "--gc-stress" },
  { "^gc%-every%-(%d+)$", "--gc-every %1" },
  { "^gc%-slices%-(%d+)$", "--gc-slices %1" },
}

local function flags_of(part)
  for _, row in ipairs(ENGINE_FLAGS) do
    if part:find(row[1]) then return (part:gsub(row[1], row[2])) end
  end
  parser:error("unknown engine '" .. part .. "'")
end

local function engine_named(name)
  if name == "lua5.4" then return { name = name, command = name } end
  local flags = name:gsub("[^+]+", flags_of):gsub("%+", " ")
  return {
    name = name,
    command = ("%s run --stats %s %s"):format(shell.quote(options.tools .. "/ember"), flags, quoted(options.flags)),
    is_ember = true,
    counts_instructions = not name:find("walker"),
  }
end

local engines = { engine_named(options.reference) }
for name in options.engines:gmatch("[^,]+") do engines[#engines + 1] = engine_named(name) end

local final = options.seed + options.count - 1
if options.print then
  io.write(batch_text(options.seed, final))
  return
end

-- Each job is this program again, on its share of the seeds.
if options.jobs > 1 then
  local jobs, share = {}, (options.count + options.jobs - 1) // options.jobs
  for first = options.seed, final, share do
    jobs[#jobs + 1] = assert(io.popen(quoted {
      root .. "/scripts/differential", "--seed", first, "--count", math.min(share, final - first + 1), "--kind", options.kind,
      "--engines", options.engines, "--reference", options.reference, "--tools", options.tools, "--save", options.save,
      "--limit", options.limit, "--", table.unpack(options.flags),
    }, "w"))
  end
  local all_agree = true
  for _, job in ipairs(jobs) do all_agree = job:close() == true and all_agree end
  os.exit(all_agree)
end

local scratch <close> = shell.scratch()
local batch_path, errors_path = scratch.path .. "/batch.lua", scratch.path .. "/errors"

local function run(engine)
  local output, succeeded, status = shell.capture(("timeout 300 %s %s 2>%s"):format(engine.command, batch_path, errors_path))
  local errors = shell.read(errors_path)
  if not succeeded then return nil, ("%s failed with status %s: %s"):format(engine.name, status, errors:match("[^\n]*")) end
  return {
    name = engine.name,
    specified = output:gsub("\n~[^\n]*", ""),
    whole = engine.is_ember and output or nil,
    count = engine.counts_instructions and assert(errors:match("instructions: [%d,]+"), "--stats gave no count") .. "\n" or nil,
  }
end

local function first_difference(expected, actual, aspect)
  local next_actual = actual[aspect]:gmatch("([^\n]*)\n")
  for line in expected[aspect]:gmatch("([^\n]*)\n") do
    local other = next_actual()
    if other ~= line then return ("\n  %s: %s\n  %s: %s"):format(expected.name, line, actual.name, other or "(nothing)") end
  end
  return " after the end of the expected output"
end

-- Says how the programs from `first` to `last` diverge, if they do. Each aspect of a result is
-- compared with that of the first engine to have it.
local function divergence(first, last)
  shell.write(batch_path, batch_text(first, last))
  local standards = {}
  for _, engine in ipairs(engines) do
    local result, failure = run(engine)
    if not result then return failure end
    for _, aspect in ipairs { "specified", "whole", "count" } do
      local standard = standards[aspect] or result[aspect] and result
      standards[aspect] = standard
      if result[aspect] and result[aspect] ~= standard[aspect] then
        return engine.name .. " differs" .. first_difference(standard, result, aspect)
      end
    end
  end
end

local failures = 0

-- Halves a range that diverges. A fault that needs several programs in one process is saved with them all.
local function check(first, last)
  local problem = failures < options.limit and divergence(first, last)
  if not problem then return end
  local before, middle = failures, (first + last) // 2
  if first < last then
    check(first, middle)
    check(middle + 1, last)
  end
  if failures > before then return end
  failures = failures + 1
  local seeds = first == last and tostring(first) or first .. "-" .. last
  local path = ("%s/seed-%s.lua"):format(options.save, seeds)
  assert(os.execute("mkdir -p -- " .. shell.quote(options.save)))
  shell.write(path, batch_text(first, last))
  print(("seed %s (saved as %s): %s"):format(seeds, path, problem))
  io.stdout:flush()
end

for first = options.seed, final, BATCH_SIZE do check(first, math.min(first + BATCH_SIZE - 1, final)) end
if failures == 0 then
  print(("%d programs from seed %d agree on %s, %s"):format(options.count, options.seed, options.reference,
    (options.engines:gsub(",", ", "))))
end
os.exit(failures == 0, true)
