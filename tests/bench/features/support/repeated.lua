-- repeated(name, size, step) times `size` calls of step(i), whose numeric results are summed.
local time = require "support.time"

return function(name, size, step)
  time(name, size, function(count)
    local total = 0
    for i = 1, count do total = total + step(i) end
    return total
  end)
end
