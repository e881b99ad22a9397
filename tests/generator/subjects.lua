-- What hot_code.lua and hot_loops.lua share: expanding a grammar into functions, and calling each until
-- it is hot. It takes their arguments: SEED COUNT [NUMBER].
local seed, count, shown = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3])
local random = math.random
local function pick(list) return list[random(#list)] end

local function describe(...)
  local parts = table.pack(...)
  for place = 1, parts.n do
    local value = parts[place]
    local is_printable = type(value) ~= "table" and type(value) ~= "function"
    parts[place] = value ~= value and "nan" or is_printable and ("%q"):format(value) or type(value)
  end
  return table.concat(parts, " ")
end

-- In a grammar, a word in capitals stands for one of the `forms`, `variables` or `literals` of that kind.
local function expander(grammar)
  local forms, variables, literals = grammar.forms, grammar.variables, grammar.literals
  local function expand(form, depth)
    return (form:gsub("%f[%w]%u%u+", function(word)
      if word == "BLOCK" then return depth > 0 and expand(pick(grammar.statements), depth - 1) .. ";" or "" end
      local kind = word:lower()
      if (depth <= 0 or random(3) == 1) and (variables[kind] or literals[kind]) then
        if variables[kind] and (not literals[kind] or random(3) > 1) then return pick(variables[kind]) end
        return "(" .. pick(literals[kind]) .. ")"
      end
      return expand(depth < -3 and forms[kind][1] or pick(forms[kind]), depth - 1)
    end))
  end
  return expand
end

-- `write_subject` gives a body, functions that return its arguments, and the chunk that has BODY in it.
return function(grammar, write_subject)
  local writer = { pick = pick, expand = expander(grammar) }
  for number = 1, count do
    math.randomseed(seed, number)
    local body, inputs, chunk = write_subject(number, writer)
    local source = ("%s,\n{ %s }"):format((chunk:gsub("BODY", { BODY = body })), table.concat(inputs, ", "))
    local subject, rows = assert(load(source, "=subject"))()
    local digest = 0
    if number == shown then print(body) end
    for row, arguments in ipairs(rows) do
      local result = describe(pcall(subject, arguments()))
      if number == shown then print(inputs[row], result) end
      for place = 1, #result do digest = digest * 31 + result:byte(place) end
    end
    if not shown then print(number, digest) end
  end
end
