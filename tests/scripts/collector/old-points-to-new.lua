-- New objects that only an old one holds survive, whichever way they were stored.
local old = { array = {}, record = { field = false }, keyed = {}, inserted = {}, moved = {}, raw = {}, classed = {} }
local captured
local function capture(value) captured = value end
local parked = coroutine.wrap(function() local held = { coroutine.yield() } coroutine.yield() return held[1] end)
parked()
collectgarbage()
collectgarbage()
local function store()
  old.array[1], old.record.field, old.record.added, old.keyed[{ "key" }] = { "array" }, { "field" }, { "added" }, true
  table.insert(old.inserted, { "inserted" })
  table.move({ { "moved" } }, 1, 1, 1, old.moved)
  rawset(old.raw, "x", { "raw" })
  setmetatable(old.classed, { "metatable" })
  capture { "upvalue" }
  parked { "stack" }
end
store()
for i = 1, 200 do
  local _ = { "junk" .. i }
  if i % 50 == 0 then collectgarbage("step") end
end
print(old.array[1][1], old.record.field[1], old.record.added[1], next(old.keyed)[1], old.inserted[1][1])
-- expect: array	field	added	key	inserted
print(old.moved[1][1], old.raw.x[1], getmetatable(old.classed)[1], captured[1], parked()[1])
-- expect: moved	raw	metatable	upvalue	stack
