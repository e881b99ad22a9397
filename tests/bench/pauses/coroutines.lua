-- Many waiting coroutines, whose stacks hold their state. Half of the changes start a new one.
require "support.frames"("coroutines", 1100, function(count)
  local function wait(state) return { time = coroutine.yield(state.time), id = state.id } end
  local function behave(id)
    local state = { time = 0, id = id }
    while true do state = wait(state) end
  end
  local function start(id)
    local actor = coroutine.wrap(behave)
    actor(id)
    return actor
  end
  local actors = {}
  for id = 1, count do actors[id] = start(id) end
  return function(id, frame)
    if (id + frame) % 2 == 0 then actors[id] = start(id) end
    return actors[id](frame)
  end
end)
