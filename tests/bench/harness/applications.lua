-- The cases that run other people's applications, from a folder of checkouts that the user provides.
local shell = require "shell"
local quote = shell.quote

local applications = {}

-- `name` is that of the driver in tests/bench/applications, and `file` one that the driver reads.
local CHECKOUTS = {
  { name = "fennel", repository = "bakpakin/Fennel", commit = "d370f8d", file = "Fennel/bootstrap/fennel.lua" },
  { name = "hashes", repository = "Egor-Skriptunoff/pure_lua_SHA", commit = "6adac17", file = "pure_lua_SHA/sha2.lua" },
  { name = "peg", repository = "pygy/LuLPeg", commit = "f07f5be", file = "LuLPeg/lulpeg.lua" },
  { name = "teal", repository = "teal-language/tl", commit = "dbebb425", file = "tl/tl.tl" },
}

function applications.help()
  local lines = { "The applications group needs --applications FOLDER, with these checkouts from GitHub:" }
  for _, checkout in ipairs(CHECKOUTS) do
    local folder = "FOLDER/" .. checkout.file:match("^[^/]+")
    lines[#lines + 1] = ("  %-21s %s at %s"):format(folder, checkout.repository, checkout.commit)
  end
  return table.concat(lines, "\n")
end

local function obstacle(folder, checkout)
  if not folder then return "the applications need --applications FOLDER; --help says what goes there" end
  if not os.execute("test -d " .. quote(folder)) then return ("there is no folder '%s'"):format(folder) end
  local path = folder .. "/" .. checkout.file
  if not os.execute("test -r " .. quote(path)) then
    return ("cannot read '%s': check out %s at %s there"):format(path, checkout.repository, checkout.commit)
  end
end

function applications.cases(root, folder, launch)
  local cases = {}
  for i, checkout in ipairs(CHECKOUTS) do
    local driver = root .. "/tests/bench/applications/" .. checkout.name
    cases[i] = {
      name = checkout.name,
      obstacle = obstacle(folder, checkout),
      expected = shell.read(driver .. ".out"),
      command = function(engine)
        return ("env --chdir=%s %s"):format(quote(folder), launch(engine, driver .. ".lua", "--allow-env"))
      end,
    }
  end
  return cases
end

return applications
