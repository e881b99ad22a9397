-- One large table of sessions by name. Names keep coming and going, so the table is rebuilt, and
-- the set of strings changes.
require "support.frames"("dictionary", 220, function(count)
  local sessions, numbers, last = {}, {}, count
  for id = 1, count do sessions["session " .. id], numbers[id] = { user = id, since = 0 }, id end
  return function(id, frame)
    local name = "session " .. numbers[id]
    local before = sessions[name].since
    sessions[name] = nil
    last = last + 1
    sessions["session " .. last], numbers[id] = { user = id, since = frame }, last
    return before
  end
end)
