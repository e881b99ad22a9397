-- A package manager's resolver: version numbers and ranges are parsed, a backtracking search
-- picks one release of each package, and the result is written as a lock file and loaded again.
local seed = 86028
local function rand(n)
   seed = seed * 62089 % 2147483647
   return seed % n + 1
end

local version_mt = {}
version_mt.__lt = function(a, b)
   for i = 1, 3 do
      if a[i] ~= b[i] then return a[i] < b[i] end
   end
   if a.tag and b.tag then return a.tag < b.tag end
   return a.tag ~= nil
end
version_mt.__le = function(a, b) return not (b < a) end
version_mt.__eq = function(a, b) return a <= b and b <= a end

local function parse_version(text)
   local version = { 0, 0, 0, text = text, tag = text:match("%-(%w+)$") }
   local i = 0
   for digits in text:match("^[%d.]+"):gmatch("%d+") do
      i = i + 1
      version[i] = tonumber(digits)
   end
   return setmetatable(version, version_mt)
end

local operators = {
   [">="] = function(have, want) return have >= want end,
   ["<"] = function(have, want) return have < want end,
   ["~="] = function(have, want) return have ~= want end,
   ["^"] = function(have, want) return have[1] == want[1] and have >= want end,
}

local function parse_dependency(text)
   local name, rest = text:match("^%s*([%w-]+)%s*(.-)%s*$")
   local dependency = { name = name, constraints = {} }
   for op, version in rest:gmatch("([<>=~^]+)%s*([%w.-]+)") do
      table.insert(dependency.constraints, { test = assert(operators[op], op), version = parse_version(version) })
   end
   return dependency
end

local function satisfies(version, dependency)
   for _, constraint in ipairs(dependency.constraints) do
      if not constraint.test(version, constraint.version) then return false end
   end
   return true
end

local function copy(source)
   local result = {}
   for key, value in pairs(source) do result[key] = value end
   return result
end

local names, index = {}, {}
local function invent_dependency(limit)
   local name, kind = names[rand(limit)], rand(14)
   if kind == 1 then return name .. " ^2." .. rand(2) end
   if kind == 2 then return ("%s >= 1.%d, < 3"):format(name, rand(3)) end
   if kind <= 5 then return ("%s >= 1.0, ~= 3.3.%d"):format(name, rand(4)) end
   return ("%s >= %d.%d"):format(name, rand(2), rand(3))
end

for _, topic in ipairs({ "log", "net", "json", "term", "date", "mail", "test", "zip", "sql", "web" }) do
   for _, part in ipairs({ "core", "utils", "async", "extra", "cli", "mock", "lite", "kit" }) do
      local releases = {}
      for n = 0, 8 do
         local text = ("%d.%d.%d"):format(math.floor(n / 3) + 1, n % 3 + 1, rand(4))
         local release = { version = parse_version(rand(8) == 1 and text .. "-rc1" or text), depends = {} }
         for d = 1, math.min(#names, rand(4) - 1) do release.depends[d] = invent_dependency(#names) end
         table.insert(releases, release)
      end
      table.sort(releases, function(a, b) return a.version > b.version end)
      table.insert(names, topic .. "-" .. part)
      index[names[#names]] = releases
   end
end

-- `wanted` is a linked list, so that abandoned branches leave no trace in it.
local function prepend(dependencies, wanted)
   for _, text in ipairs(dependencies) do wanted = { dependency = parse_dependency(text), rest = wanted } end
   return wanted
end

local function resolve(wanted, chosen, search)
   if not wanted then return chosen end
   local dependency = wanted.dependency
   local existing = chosen[dependency.name]
   if existing then
      if satisfies(existing.version, dependency) then return resolve(wanted.rest, chosen, search) end
      return nil, "conflict on " .. dependency.name .. " " .. existing.version.text
   end
   local problem = "no release of " .. dependency.name
   for _, release in ipairs(index[dependency.name]) do
      if satisfies(release.version, dependency) then
         if search.tries >= 120 then return nil, problem end
         search.tries = search.tries + 1
         local attempt = copy(chosen)
         attempt[dependency.name] = release
         local solution, why = resolve(prepend(release.depends, wanted.rest), attempt, search)
         if solution then return solution end
         problem = why
      end
   end
   return nil, problem
end

local function write_lock(solution)
   local sorted, out = {}, { "return {" }
   for name in pairs(solution) do table.insert(sorted, name) end
   table.sort(sorted)
   for _, name in ipairs(sorted) do
      table.insert(out, ("  { name = %q, version = %q },"):format(name, solution[name].version.text))
   end
   return table.concat(out, "\n") .. "\n}\n"
end

local solved, failed, tries, locked, outdated, bytes, last_problem = 0, 0, 0, 0, 0, 0, "none"
for _ = 1, 20 * (tonumber(arg[1]) or 180) do
   local manifest, search = {}, { tries = 0 }
   for i = 1, 1 + rand(4) do manifest[i] = invent_dependency(#names) end
   local solution, problem = resolve(prepend(manifest), {}, search)
   tries = tries + search.tries
   if solution then
      local lock = write_lock(solution)
      solved, bytes = solved + 1, bytes + #lock
      for _, entry in ipairs(assert(load(lock, "=lock", "t", {}))()) do
         locked = locked + 1
         if parse_version(entry.version) < index[entry.name][1].version then outdated = outdated + 1 end
      end
   else
      failed, last_problem = failed + 1, problem
   end
end
print("solved", solved, "failed", failed, "tries", tries)
print("locked", locked, "outdated", outdated, "bytes", bytes)
print("last problem", last_problem)
