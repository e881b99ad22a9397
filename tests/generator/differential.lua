-- The program behind scripts/differential. It writes batches of generated programs, runs each batch
-- once on every engine, and compares what they print and how many instructions the VM counts.
local argparse = require "argparse"
local program_for = require "program"
local shell = require "shell"

local root = table.remove(arg, 1)
local parser = argparse("scripts/differential", "Compares lua5.4, the walker, the VM and the JIT on random programs.")
parser:option("-n --count", "How many programs.", "1000"):convert(tonumber)
parser:option("-s --seed", "The first program's seed.", "1"):convert(tonumber)
parser:option("-e --engines", "Which to compare with lua5.4; gc-stress is one more.", "walker,no-jit,jit-0,jit-8,jit-stress")
parser:option("--tools", "The folder of Ember's executables.", root .. "/build/tools")
parser:option("--save", "The folder for programs that diverge.", ".")
parser:option("--limit", "Stop after this many divergences.", "5"):convert(tonumber)
parser:flag("--print", "Write the programs to standard output as one script, and run nothing.")
local options = parser:parse()

local BATCH_SIZE = 250
local HARNESS = shell.read(root .. "/tests/generator/harness.lua")

local function batch_text(first, last)
  local parts = { HARNESS }
  for seed = first, last do parts[#parts + 1] = ("run(%d, [==[\n%s]==])\n"):format(seed, program_for(seed)) end
  return table.concat(parts, "\n")
end

if options.print then
  io.write(batch_text(options.seed, options.seed + options.count - 1))
  return
end

local ENGINE_FLAGS = {
  walker = "--interp",
  ["no-jit"] = "--no-jit",
  ["gc-stress"] = "--gc-stress",
  -- A fixed seed, so that a saved program can be run again. The programs vary instead.
  ["jit-stress"] = "--jit-threshold 8 --jit-stress 1",
}

local engines = {}
for name in options.engines:gmatch("[^,]+") do
  local flags = ENGINE_FLAGS[name]
    or name:find("^jit%-%d+$") and "--jit-threshold " .. name:sub(5)
    or parser:error("unknown engine '" .. name .. "'")
  engines[#engines + 1] = { name = name, command = shell.quote(options.tools .. "/ember") .. " run --stats " .. flags }
end

local scratch <close> = shell.scratch()
local batch_path, errors_path = scratch.path .. "/batch.lua", scratch.path .. "/errors"

local function run(command)
  local output, succeeded = shell.capture(("timeout 60 %s %s 2>%s"):format(command, batch_path, errors_path))
  return output, succeeded, shell.read(errors_path)
end

local function first_difference(expected, actual)
  local next_actual = actual:gmatch("([^\n]*)\n")
  for line in expected:gmatch("([^\n]*)\n") do
    local other = next_actual()
    if other ~= line then return ("\n  lua5.4: %s\n  ember:  %s"):format(line, other or "(nothing)") end
  end
  return " after the end of the expected output"
end

-- Says how the programs from `first` to `last` diverge, if they do.
local function divergence(first, last)
  shell.write(batch_path, batch_text(first, last))
  local expected, succeeded, errors = run("lua5.4")
  if not succeeded then return "lua5.4 failed: " .. errors end

  local counted
  for _, engine in ipairs(engines) do
    local output, ok, stats = run(engine.command)
    if not ok then return engine.name .. " failed: " .. stats:match("[^\n]*") end
    if output ~= expected then return engine.name .. " differs" .. first_difference(expected, output) end
    if engine.name ~= "walker" then
      local count = assert(stats:match("instructions: ([%d,]+)"), "--stats gave no instruction count")
      counted = counted or { name = engine.name, count = count }
      if count ~= counted.count then
        return ("%s counts %s instructions, %s %s"):format(engine.name, count, counted.name, counted.count)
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
end

local final = options.seed + options.count - 1
for first = options.seed, final, BATCH_SIZE do check(first, math.min(first + BATCH_SIZE - 1, final)) end
if failures == 0 then print(("%d programs agree on lua5.4, %s"):format(options.count, (options.engines:gsub(",", ", ")))) end
os.exit(failures == 0, true)
