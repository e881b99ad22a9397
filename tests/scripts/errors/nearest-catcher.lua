-- An error stops at the nearest thing that catches it, however many others lie beyond.
print(pcall(function()
  print(load(function() error("from the reader", 0) end)) -- expect: nil	from the reader
  print(coroutine.resume(coroutine.create(error), "from a coroutine")) -- expect: false	from a coroutine
  print(pcall(function()
    local _ <close> = setmetatable({}, { __close = function(_, e) error(e .. ", first", 0) end })
    local _ <close> = setmetatable({}, { __close = function(_, e) error(e .. ", second", 0) end })
    error("body", 0)
  end)) -- expect: false	body, second, first
  local parked = coroutine.create(function()
    local _ <close> = setmetatable({}, { __close = function() error("while closing", 0) end })
    pcall(coroutine.yield)
  end)
  coroutine.resume(parked)
  print(coroutine.close(parked)) -- expect: false	while closing
  setmetatable({}, { __gc = function() error "in a finalizer" end })
  collectgarbage()
  table.sort({ 1, 2 }, function() error("through sort", 0) end)
end)) -- expect: false	through sort
