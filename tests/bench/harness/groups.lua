-- What scripts/bench can time. A group has a name, the engines that it compares by default, and
-- cases. A case has a name and `command(engine)`, which gives nil for an engine that it does not suit.
-- It may have the output that is `expected`, and an `obstacle`, which says why it cannot run.
-- It may have an exit `status` other than 0, and `answer(output)`, which gives the part to compare.
-- A group with `own_report` is one command that compares the engines itself.
local applications = require "harness.applications"
local native_cases = require "harness.native"
local policy_cases = require "harness.policy"
local shell = require "shell"
local quote = shell.quote

local ALL_ENGINES = { "ember", "no-jit", "lua5.4", "luajit", "joff" }

-- The budget is one that no benchmark reaches: the point is that metering is on.
local EMBER_FLAGS = " --max-instructions 1e15 --allow-read --allow-write"

-- What a script needs besides, by its path under tests/bench.
local GRANTS = { ["features/hooks"] = "--allow-debug" }

return function(root, tools, scratch, options)
  local ember = quote(tools .. "/ember")
  local launchers = {
    ember = ember .. " run" .. EMBER_FLAGS,
    ["no-jit"] = ember .. " run --no-jit" .. EMBER_FLAGS,
    walker = ember .. " run --interp" .. EMBER_FLAGS,
    ["lua5.4"] = "lua5.4",
    luajit = "luajit",
    joff = "luajit -joff",
  }

  local function launch(engine, script, grant)
    local launcher = launchers[engine]
    if grant and launcher:find(ember, 1, true) then launcher = launcher .. " " .. grant end
    return launcher .. " " .. quote(script)
  end

  local function scripts(folder)
    local cases = {}
    for _, path in ipairs(shell.find(root .. "/tests/bench/" .. folder, "*.lua")) do
      local parent, name = path:match("([^/]+)/([^/]+)%.lua$")
      if parent == folder then
        local grant = GRANTS[folder .. "/" .. name]
        cases[#cases + 1] = { name = name, command = function(engine) return launch(engine, path, grant) end }
      end
    end
    return cases
  end

  local function by_engine(name, commands, prepare)
    return { name = name, prepare = prepare, command = function(engine) return commands[engine] end }
  end

  local function file(name) return quote(scratch .. "/" .. name) end
  local function stage(name) return quote(tools .. "/ember-" .. name) end

  local function make_one_line()
    shell.write(scratch .. "/line.lua", "print(1)\n")
    os.execute(("%s compile %s -o %s"):format(ember, file "line.lua", file "line.embc"))
  end

  -- Penlight and luacheck, each module in a function of its own, repeated up to a size.
  local function make_source(bytes)
    local modules = {}
    for _, package in ipairs { "pl", "luacheck" } do
      for _, path in ipairs(shell.find("/usr/share/lua/5.1/" .. package, "*.lua")) do
        modules[#modules + 1] = "modules[#modules + 1] = function(...)\n" .. shell.read(path) .. "\nend\n"
      end
    end
    local once = table.concat(modules)
    shell.write(scratch .. "/large.source", "local modules = {}\n", once:rep(math.ceil(bytes / #once)))
  end

  -- Each stage is set beside the whole of luac5.4. A case's input is the previous stage's output.
  local luac = ("luac5.4 -o %s %s"):format(file "large.luac", file "large.source")
  local compile = {
    ember = ("%s compile %s -o %s"):format(ember, file "large.source", file "large.embc"),
    ["lua5.4"] = luac,
  }
  local function make_large_source() make_source(10e6) end
  local stages = {
    by_engine("compile-1MB", compile, function() make_source(1e6) end),
    by_engine("compile", compile, make_large_source),
  }
  for _, form in ipairs { "binary", "text", "json" } do
    local input, prepare = file "large.source", make_large_source
    for _, name in ipairs { "lex", "parse", "compile" } do
      local output, prepare_input = file("large." .. name), prepare
      local has_flag = form == "binary" or (form == "json" and name ~= "compile")
      local command = ("%s %s %s -o %s"):format(stage(name), has_flag and "--" .. form or "", input, output)
      stages[#stages + 1] = by_engine(name .. "-" .. form, { ember = command, ["lua5.4"] = luac }, prepare_input)
      input = output
      prepare = function()
        prepare_input()
        os.execute(command)
      end
    end
  end

  -- Expressions, statements and definitions, typed into each prompt through a pipe.
  local function repl_entries(count)
    local function typing_into(repl)
      return "sh -c " .. quote(("%s <%s >/dev/null"):format(repl, file "entries"))
    end
    local entries = "n = 1\nfunction double(x) return 2 * x end\ndouble(n) + 1\nfor i = 1, 10 do n = n + i end\n"
    return by_engine(count .. "-entries", { ember = typing_into(ember .. " repl"), ["lua5.4"] = typing_into "lua5.4 -i" },
      function() shell.write(scratch .. "/entries", entries:rep(count // 4)) end)
  end

  -- Frame loops, by the megabytes that are alive. Only Ember can tell its longest pause.
  local frame_loops = {}
  for _, name in ipairs { "entities", "dictionary", "graph", "coroutines" } do
    for _, megabytes in ipairs { 40, 400 } do
      local script = ("%s/tests/bench/pauses/%s.lua"):format(root, name)
      frame_loops[#frame_loops + 1] = {
        name = name .. "-" .. megabytes,
        command = function(engine) return "sh -c " .. quote(("%s %d 2>&1"):format(launch(engine, script, "--stats"), megabytes)) end,
      }
    end
  end
  local function add_pause_row(rows, case, result)
    rows[1].megabytes = result.megabytes
    local longest = result.output:match("([%d.]+) ms at most")
    rows[2] = longest and { name = case.name:gsub("%-", " ") .. " pause", seconds = longest / 1000, output = "" }
  end

  return {
    { name = "programs", engines = ALL_ENGINES, cases = scripts "programs" },
    { name = "styles", engines = ALL_ENGINES, cases = scripts "styles" },
    { name = "kernels", engines = ALL_ENGINES, cases = scripts "kernels" },
    { name = "unseen", engines = ALL_ENGINES, cases = scripts "unseen" },
    { name = "unseen-kernels", engines = ALL_ENGINES, cases = scripts "unseen-kernels" },
    { name = "control", engines = ALL_ENGINES, cases = scripts "control" },
    { name = "workloads", engines = ALL_ENGINES, cases = scripts "workloads" },
    { name = "libraries", engines = ALL_ENGINES, cases = scripts "libraries" },
    { name = "applications", engines = ALL_ENGINES, cases = applications.cases(root, options.applications, launch) },
    { name = "features", engines = { "ember", "no-jit", "lua5.4" }, cases = scripts "features", self_timed = true },
    { name = "pauses", engines = { "ember", "lua5.4", "luajit" }, cases = frame_loops, self_timed = true, add_rows = add_pause_row },
    { name = "walker", engines = { "walker", "lua5.4" }, cases = scripts "programs" },
    { name = "stages", engines = { "ember", "lua5.4" }, cases = stages },
    { name = "repl", engines = { "ember", "lua5.4" }, cases = { repl_entries(10000), repl_entries(100000) } },
    { name = "native", engines = { "ember", "lua5.4" }, cases = native_cases(root, tools, scratch) },
    { name = "policy", engines = { "ember", "conftest" }, cases = policy_cases(root, tools, scratch, options.conftest) },
    { name = "host", cases = { { name = "host" } }, own_report = quote(tools .. "/../tests/embedding-benchmark") },
    { name = "tasks", cases = { { name = "tasks" } }, own_report = quote(tools .. "/../tests/tasks-benchmark") },
    {
      name = "startup",
      engines = { "ember", "lua5.4", "luajit" },
      runs = 100,
      cases = {
        by_engine("source", {
          ember = ember .. " run " .. file "line.lua",
          ["lua5.4"] = "lua5.4 " .. file "line.lua",
          luajit = "luajit " .. file "line.lua",
        }, make_one_line),
        by_engine("bytecode", {
          ember = stage "vm" .. " " .. file "line.embc",
          ["lua5.4"] = "lua5.4 " .. file "line.lua",
          luajit = "luajit " .. file "line.lua",
        }, make_one_line),
      },
    },
  }
end
