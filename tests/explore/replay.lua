-- replay.lua < TRACE
--
-- Rebuilds the state from a JSON trace. A script calls `check(value, text)`, where the text is what
-- the value holds by then; the recording must say the same. Prints how many checks there were.
local json = require "dkjson"
local objects, entries, stacks, checks = {}, {}, {}, 0

local function show(value, depth)
  if type(value) == "string" then return value end
  local object, parts = objects[value], {}
  if depth > 3 then return "..." end
  if object.kind == "table" then
    for index = 0, object.entries - 1 do
      local entry = entries[value][index]
      parts[#parts + 1] = show(entry[1], depth + 1) .. "=" .. show(entry[2], depth + 1)
    end
    if object.metatable then parts[#parts + 1] = "meta" end
  elseif object.kind == "closure" then
    for _, upvalue in ipairs(object.upvalues) do
      local cell = objects[upvalue[2]]
      local held = cell.value or stacks[cell.open[1]][cell.open[2]][cell.open[3]]
      if upvalue[1] ~= "_ENV" then parts[#parts + 1] = show(held, depth + 1) end
    end
  else
    parts[1] = object.status
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

for line in io.lines() do
  local step = assert(json.decode(line))
  for _, change in ipairs(step.changes) do
    local kind, number = change[1], change[2]
    stacks[number], entries[number] = stacks[number] or {}, entries[number] or {}
    if kind == "object" then objects[number] = change[3] end
    if kind == "entry" then entries[number][change[3]] = { change[4], change[5] } end
    if kind == "push" then table.insert(stacks[number], {}) end
    if kind == "pop" then assert(table.remove(stacks[number])) end
    if kind == "register" then stacks[number][change[3]][change[4]] = change[5] end
  end
  assert(#stacks[step.thread] == step.depth and objects[step.thread].status == "running", line)
  if step["function"] == "check" then
    local frame = stacks[step.thread][step.depth]
    local recorded, wanted = show(frame[0], 1):gsub('"', ""), frame[1]:gsub('"', "")
    assert(recorded == wanted, ("check %d: recorded %s, wanted %s"):format(checks + 1, recorded, wanted))
    checks = checks + 1
  end
end
print(checks)
