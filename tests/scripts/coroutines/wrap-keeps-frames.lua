-- The diagnostic for an error that leaves wrapped coroutines has the frames inside them.
local function innermost() error("lost", 0) end
local function middle()
  local guard <close> = setmetatable({}, { __close = function() pcall(error, "other") end })
  coroutine.wrap(function() innermost() end)()
end
print(pcall(coroutine.wrap(function() error({}) end)) == false) -- expect: true
coroutine.wrap(function() middle() end)()
-- expect error: function 'innermost'
