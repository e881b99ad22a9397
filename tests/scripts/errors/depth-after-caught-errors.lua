-- An error that leaves calls made by library functions gives their depth back, each time.
local function fail_inside_sort()
  table.sort({ 1, 2, 3 }, function() ("x"):gsub(".", error) end)
end
print(coroutine.wrap(function()
  for _ = 1, 1000 do assert(select(2, pcall(fail_inside_sort)):find("x$")) end
  return coroutine.isyieldable()
end)()) -- expect: true
print(coroutine.wrap(function()
  local inside
  table.sort({ 1, 2 }, function()
    pcall(fail_inside_sort)
    inside = coroutine.isyieldable()
  end)
  return inside, coroutine.isyieldable()
end)()) -- expect: false	true
