-- Once a step gives true, what died before the steps is gone, in either mode and for any size.
for _, mode in ipairs { "generational", "incremental" } do
  collectgarbage(mode)
  for _, size in ipairs { 0, 1, 100000 } do
    local finalized = false
    local weak = setmetatable({}, { __mode = "v" })
    local old = setmetatable({}, { __gc = function() finalized = true end })
    weak[1] = old
    collectgarbage()
    old = nil
    repeat until collectgarbage("step", size)
    print(mode, size, finalized, weak[1])
  end
end
-- expect: generational	0	true	nil
-- expect: generational	1	true	nil
-- expect: generational	100000	true	nil
-- expect: incremental	0	true	nil
-- expect: incremental	1	true	nil
-- expect: incremental	100000	true	nil
