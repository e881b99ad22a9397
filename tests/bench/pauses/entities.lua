-- One large array of records, each with a name and two small tables.
require "support.frames"("entities", 320, function(count)
  local world = {}
  local function entity(id, time) return { id = id, name = "e" .. id, at = { x = time, y = id }, tags = {} } end
  for id = 1, count do world[id] = entity(id, 0) end
  return function(id, frame)
    local before = world[id].at.x
    world[id] = entity(id, frame)
    return before
  end
end)
