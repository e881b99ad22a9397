-- Closures over one variable share it, before and after its scope ends.
local function cell(value)
  local function get() return value end
  local function set(new) value = new end
  set(value + 1)
  value = value * 2
  return get, set
end
local get, set = cell(1)
local other = cell(10)
print(get(), other())
-- expect: 4	22
set("new")
print(get(), other())
-- expect: new	22
local function outer()
  local x = 0
  return function() return function() x = x + 1 return x end end
end
local make = outer()
print(make()(), make()(), outer()()())
-- expect: 1	2	1
