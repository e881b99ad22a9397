-- time(name, size, work) runs work(size) and work(10 * size), and prints a line for each with the
-- name, the seconds and work's answer. Work that has its own figure returns that as well.
-- A word after the script's name limits the run to the features whose names contain it.
return function(name, size, work)
  if arg[1] and not name:find(arg[1], 1, true) then return end
  for _, scale in ipairs { 1, 10 } do
    collectgarbage()
    local start = os.clock()
    local answer, seconds = work(size * scale)
    seconds = math.max(seconds or os.clock() - start, 1e-6)
    print(scale == 1 and name or name .. " x10", seconds, answer)
  end
end
