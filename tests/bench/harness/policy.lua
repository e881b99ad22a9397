-- The cases that set `ember policy` beside conftest, with the same rules. Their findings must agree.
local cjson = require "cjson"
local documents = require "policy.documents"
local shell = require "shell"
local quote = shell.quote

-- From either one's JSON report, a sorted line for each finding.
local function findings_of(output)
  local report, lines = cjson.decode(output), {}
  for _, finding in ipairs(report.findings or {}) do lines[#lines + 1] = finding.file .. ": " .. finding.message end
  for _, file in ipairs(report) do
    for _, failure in ipairs(file.failures or {}) do lines[#lines + 1] = file.filename .. ": " .. failure.msg end
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

return function(root, tools, scratch, conftest)
  local function case(name, rules, file, write, runs)
    local path = scratch .. "/" .. file
    rules = quote(root .. "/tests/bench/policy/" .. rules)
    local commands = {
      ember = ("%s policy --format json %s %s"):format(quote(tools .. "/ember"), rules, quote(path)),
      conftest = conftest and ("%s test --output json --policy %s %s"):format(quote(conftest), rules, quote(path)),
    }
    return {
      name = name,
      obstacle = not conftest and "the policy group needs --conftest PROGRAM, which conda-forge has" or nil,
      prepare = function() write(path) end,
      command = function(engine) return commands[engine] end,
      status = 1,
      answer = findings_of,
      runs = runs,
    }
  end

  return {
    case("1-manifest", "manifests", "one.yaml", function(path) shell.write(path, documents.manifest(1)) end, 20),
    case("1000-manifests", "manifests", "manifests", function(folder)
      os.execute("mkdir -p " .. quote(folder))
      for number = 1, 1000 do shell.write(("%s/%d.yaml"):format(folder, number), documents.manifest(number)) end
    end),
    case("1000-in-one-file", "manifests", "all.yaml", function(path)
      local manifests = {}
      for number = 1, 1000 do manifests[number] = documents.manifest(number) end
      shell.write(path, table.concat(manifests, "---\n"))
    end),
    case("50MB-plan", "plan", "plan.json", function(path) shell.write(path, documents.plan(50e6)) end),
  }
end
