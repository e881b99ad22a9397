-- Functional style: parser combinators over immutable lists, with multiple results and
-- continuations, reading arithmetic and then differentiating it symbolically.
local function cons(head, tail) return { head, tail } end

local function fold(list, total, combine)
  if not list then return total end
  return fold(list[2], combine(total, list[1]), combine)
end

-- A parser takes text and a position, and gives a value and the next position, or nothing.
local function satisfy(test)
  return function(text, at)
    local c = text:sub(at, at)
    if c ~= "" and test(c) then return c, at + 1 end
  end
end

local function one_of(characters) return satisfy(function(c) return characters:find(c, 1, true) end) end
local function pure(value) return function(_, at) return value, at end end

local function bind(parser, continue)
  return function(text, at)
    local value, after = parser(text, at)
    if after then return continue(value)(text, after) end
  end
end

local function map(parser, transform) return bind(parser, function(value) return pure(transform(value)) end) end

local function either(first, second, ...)
  if not second then return first end
  local rest = either(second, ...)
  return function(text, at)
    local value, after = first(text, at)
    if after then return value, after end
    return rest(text, at)
  end
end

local function some(parser)
  return bind(parser, function(head)
    return map(either(some(parser), pure(nil)), function(tail) return cons(head, tail) end)
  end)
end

local function chain(operand, operator)
  local function rest(left)
    return either(bind(operator, function(symbol)
      return bind(operand, function(right) return rest { symbol, left, right } end)
    end), pure(left))
  end
  return bind(operand, rest)
end

local sum
local number = map(some(one_of "0123456789"), function(digits)
  return fold(digits, 0, function(n, digit) return n * 10 + tonumber(digit) end)
end)
local group = bind(one_of "(", function()
  return bind(sum, function(inner) return map(one_of ")", function() return inner end) end)
end)
sum = chain(chain(either(number, one_of "xy", group), one_of "*"), one_of "+")

local function match(term, cases)
  if type(term) == "table" then return cases[term[1]](term[2], term[3]) end
  return cases[type(term)](term)
end

local function plus(a, b) return a == 0 and b or b == 0 and a or { "+", a, b } end
local function times(a, b) return (a == 0 or b == 0) and 0 or a == 1 and b or b == 1 and a or { "*", a, b } end

local function derive(term, variable)
  return match(term, {
    number = function() return 0 end,
    string = function(name) return name == variable and 1 or 0 end,
    ["+"] = function(a, b) return plus(derive(a, variable), derive(b, variable)) end,
    ["*"] = function(a, b) return plus(times(derive(a, variable), b), times(a, derive(b, variable))) end,
  })
end

local function evaluate(term, values, finish)
  if type(term) ~= "table" then return finish(values[term] or term) end
  return evaluate(term[2], values, function(a)
    return evaluate(term[3], values, function(b) return finish((term[1] == "+" and a + b or a * b) % 65521) end)
  end)
end

local total = 0
for i = 1, 100 * (tonumber(arg[1]) or 80) do
  local term = sum(("(x+%d)*(x*y+17)*(%d+y*y*(x+250))+x*x*x*%d"):format(i, i % 97, i * 3), 1)
  evaluate(derive(derive(term, "x"), "y"), { x = i % 13, y = 5 }, function(value) total = total + value end)
end
print(total)
