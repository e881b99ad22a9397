-- Checks deployment manifests against rules, as a configuration script would: deep copies and
-- merges, dotted paths, schemas as data, and read-only proxies.
local util = {}

function util.copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, inner in pairs(value) do result[key] = util.copy(inner) end
  return result
end

function util.merge(base, overrides)
  local result = util.copy(base)
  for key, value in pairs(overrides) do
    if type(value) == "table" and type(result[key]) == "table" and #value == 0 then
      result[key] = util.merge(result[key], value)
    else
      result[key] = util.copy(value)
    end
  end
  return result
end

function util.lookup(root, path)
  for part in string.gmatch(path, "[^.]+") do
    if type(root) ~= "table" then return nil end
    root = root[tonumber(part) or part]
  end
  return root
end

function util.read_only(target)
  return setmetatable({}, {
    __index = function(_, key)
      local value = target[key]
      return type(value) == "table" and util.read_only(value) or value
    end,
    __newindex = function(_, key) error("cannot change " .. key, 2) end,
  })
end

local DEFAULTS = {
  kind = "Deployment",
  metadata = { name = "unnamed", labels = { tier = "backend", owner = "platform" } },
  spec = { replicas = 1, strategy = { type = "rolling", surge = 1 }, containers = {} },
}

local SCHEMA = {
  kind = "string",
  metadata = { name = "string", labels = { ["*"] = "string" } },
  spec = {
    replicas = "number",
    strategy = { type = "string", surge = "number" },
    containers = { ["*"] = { image = "string", ports = { ["*"] = "number" }, limits = { memory = "string" } } },
  },
}

local function validate(value, schema, path, problems)
  local wanted = type(schema) == "table" and "table" or schema
  if type(value) ~= wanted then
    table.insert(problems, string.format("%s: expected %s, got %s", path, wanted, type(value)))
  elseif wanted == "table" then
    for key, inner in pairs(value) do
      local rule = schema[key] or schema["*"]
      if rule then validate(inner, rule, path .. "." .. key, problems) else table.insert(problems, path .. ": unknown " .. key) end
    end
  end
  return problems
end

local RULES = {
  { path = "spec.replicas", check = function(n) assert(n >= 2, "too few replicas") end },
  { path = "metadata.name", check = function(name) assert(name:match("^%l[%l%d-]*$"), "bad name") end },
  { path = "spec.containers.1.image", check = function(image) assert(not image:find(":latest$"), "unpinned image") end },
  { path = "spec.containers.1.limits.memory", check = function(size) assert(tonumber(size:match("^%d+")) <= 900, "too large") end },
}

local function manifest(i)
  local containers = {}
  for c = 1, i % 3 + 1 do
    containers[c] = { image = "app" .. c .. ":" .. (i % 19 == 0 and "latest" or i), ports = { 8000 + c, i % 23 == 0 and "http" or 80 },
      limits = { memory = i * 64 % 1000 .. "Mi" } }
  end
  return {
    metadata = { name = (i % 29 == 0 and "Service-" or "service-") .. i, labels = { ["team" .. i % 5] = "yes" } },
    spec = { replicas = i % 12, paused = i % 31 == 0 or nil, containers = containers },
  }
end

local accepted, report_size = 0, 0
for i = 1, 500 * (tonumber(arg[1]) or 50) do
  local merged = util.merge(DEFAULTS, manifest(i))
  local problems, view = validate(merged, SCHEMA, "$", {}), util.read_only(merged)
  for _, rule in ipairs(RULES) do
    if not pcall(rule.check, util.lookup(view, rule.path)) then problems[#problems + 1] = rule.path end
  end
  table.sort(problems)
  if #problems == 0 then accepted = accepted + 1 end
  report_size = report_size + #table.concat(problems, "\n")
end
print(accepted, report_size)
