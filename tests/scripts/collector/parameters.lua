-- The collector's parameters read back as they do in Lua: in steps of four, from 0 to 1020.
local function settings()
  local pause, multiplier = collectgarbage("setpause", 0), collectgarbage("setstepmul", 0)
  collectgarbage("setpause", pause)
  collectgarbage("setstepmul", multiplier)
  return pause, multiplier
end

print(settings())
print(collectgarbage("incremental", 150, 300, 10), settings())
print(collectgarbage("incremental", 0, 0, 0), settings())
print(collectgarbage("incremental", nil, 400), settings())
print(collectgarbage("generational", 30, 120), settings())
for _, percent in ipairs { 3, 1023, 2000, -5, (1 << 32) + 8 } do
  collectgarbage("setpause", percent)
  collectgarbage("incremental", 0, percent)
  print(settings())
end
print(pcall(collectgarbage, "incremental", 100, 100, 1.5))
print(pcall(collectgarbage, "generational", 1, "many"))
print(settings())
-- expect: 200	100
-- expect: generational	148	300
-- expect: incremental	148	300
-- expect: incremental	148	400
-- expect: incremental	148	400
-- expect: 0	0
-- expect: 1020	1020
-- expect: 976	976
-- expect: 1020	1020
-- expect: 8	8
-- expect: false	bad argument #4 to 'collectgarbage' (number has no integer representation)
-- expect: false	bad argument #3 to 'collectgarbage' (number expected, got string)
-- expect: 8	8
