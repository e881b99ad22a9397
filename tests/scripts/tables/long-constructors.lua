-- A long run of constant items is one instruction, and gives the same table as any other way.
local kinds = {
  "%d", "-%d", "%d.5", "-0.0", "nil", "true", "'s%d'", "k%d = false", "['key %d'] = nil", "[-%d] = 'x'", "[%d.25] = {}",
  "{ 1, nil, 3, x = { %d }, [2] = 'replaced' }", "[true] = %d",
}
local function constructor(count)
  local items = {}
  for i = 1, count do items[i] = kinds[i % #kinds + 1]:format(i) end
  return "{" .. table.concat(items, ",\n") .. "}"
end

local function same(a, b)
  if type(a) ~= "table" then return tostring(a) == tostring(b) and math.type(a) == math.type(b) end
  for key, value in pairs(a) do if not same(value, b[key]) then return false end end
  for key in pairs(b) do if a[key] == nil then return false end end
  return true
end

-- Parentheses make an item code.
local source = ("return { 1, 2, select(1, 3), nested = %s, %s, ... }"):format(constructor(2600), constructor(9000):sub(2, -2))
local as_data, as_code = assert(load(source)), assert(load((source:gsub("\ntrue,", "\n(true),"))))
print(same(as_code("a", "b"), as_data("a", "b"))) -- expect: true
print(same(as_code(), load(string.dump(as_data), "dump", "b")())) -- expect: true
print(as_data() ~= as_data(), as_data().nested ~= as_data().nested) -- expect: true	true
