-- A game's loop over a world of arg[1] megabytes, as Ember counts them. Each frame replaces a few of
-- its members, until each has been replaced twice on average, and the worst frame is reported.
-- `build(count)` gives a function that replaces one member, and gives a number.
local CHANGES_PER_FRAME = 100

return function(name, bytes_each, build)
  local megabytes = tonumber(arg[1] or 40)
  local count = math.floor(megabytes * 1e6 / bytes_each)
  local replace = build(count)
  local clock, seed, sum, worst = os.clock, 1, 0, 0
  local frames = math.floor(2 * count / CHANGES_PER_FRAME)
  for frame = 1, frames do
    local start = clock()
    for _ = 1, CHANGES_PER_FRAME do
      seed = seed * 48271 % 2147483647
      sum = (sum + replace(seed % count + 1, frame)) % 1000003
    end
    worst = math.max(worst, clock() - start)
  end
  print(("%s %d frame\t%.6f\t%d"):format(name, megabytes, worst, sum))
end
