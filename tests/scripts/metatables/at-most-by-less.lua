-- Without `__le`, `a <= b` is `not (b < a)`, as in stock builds of Lua 5.4.
local Release = { __lt = function(a, b) return a.number < b.number end }
local function release(number) return setmetatable({ number = number }, Release) end
local old, new = release(1), release(2)
print(old <= new, old >= new, old <= old, not (new <= old)) -- expect: true	false	true	true

-- The operands are swapped, the right one's metamethod is tried first, and only its truth counts.
local function named(name, result)
  return setmetatable({ name = name }, { __lt = function(a, b)
    print(name, type(a) == "table" and a.name or a, type(b) == "table" and b.name or b)
    return result
  end })
end
print(named("left", nil) <= named("right", 0))
-- expect: right	right	left
-- expect: false
print(named("only", nil) <= 7)
-- expect: only	7	only
-- expect: true

-- `__le` wins on either side.
print(old <= setmetatable({}, { __le = function() return false end })) -- expect: false
print(pcall(load("return {} <= {}", "=plain")))
-- expect: false	plain:1: attempt to compare two table values

-- A native `__lt`, and a yield inside one.
local by_rawequal = setmetatable({}, { __lt = rawequal })
print(by_rawequal <= by_rawequal, by_rawequal <= 1) -- expect: false	true
local asks = setmetatable({}, { __lt = function() return coroutine.yield() end })
local answers = coroutine.wrap(function()
  local first = asks <= asks
  if asks >= asks then return first, "taken" end
  return first, "not taken"
end)
answers()
answers(true)
print(answers(false)) -- expect: false	taken

-- Hot code, where `__le` comes and goes.
local function at_most(a, b) return a <= b end
local function count()
  local total = 0
  for number = 1, 3000 do
    local each = release(number % 3)
    if at_most(each, old) then total = total + 1 end
    if not (each >= new) then total = total + 10 end
  end
  return total
end
print(count()) -- expect: 22000
Release.__le = function() return true end
print(count()) -- expect: 3000
Release.__le = nil
print(count()) -- expect: 22000
