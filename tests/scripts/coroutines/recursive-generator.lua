-- Yields from deep recursion, with several coroutines interleaved.
local function permute(items, n)
  if n <= 1 then return coroutine.yield(table.concat(items)) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permute(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
local digits = coroutine.wrap(function() permute({ 1, 2, 3 }, 3) end)
for letters in coroutine.wrap(function() permute({ "a", "b", "c" }, 3) end) do print(letters, digits()) end
-- expect: bca	231
-- expect: cba	321
-- expect: cab	312
-- expect: acb	132
-- expect: bac	213
-- expect: abc	123
