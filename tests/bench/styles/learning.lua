-- Trains a small neural network and finds neighbours in its data, in the style of a scientific script: a
-- matrix type with operators, a new matrix for each result, and functions applied to elements.
local Matrix = {}
Matrix.__index = Matrix

setmetatable(Matrix, {
  __call = function(_, rows, columns, fill)
    local self = setmetatable({ rows = rows, columns = columns }, Matrix)
    for i = 1, rows do
      for j = 1, columns do self[(i - 1) * columns + j] = fill(i, j) end
    end
    return self
  end,
})

function Matrix:at(i, j) return self[(i - 1) * self.columns + j] end
function Matrix:map(f) return Matrix(self.rows, self.columns, function(i, j) return f(self:at(i, j), i, j) end) end
function Matrix:transposed() return Matrix(self.columns, self.rows, function(i, j) return self:at(j, i) end) end
function Matrix.__sub(a, b) return a:map(function(x, i, j) return x - b:at(i, j) end) end

function Matrix.__mul(a, b)
  if type(a) == "number" then return b:map(function(x) return a * x end) end
  return Matrix(a.rows, b.columns, function(i, j)
    local sum = 0
    for k = 1, a.columns do sum = sum + a:at(i, k) * b:at(k, j) end
    return sum
  end)
end

function Matrix:squared_norm()
  local sum = 0
  for _, x in ipairs(self) do sum = sum + x ^ 2 end
  return sum
end

local function sigmoid(x) return 1 / (1 + math.exp(-x)) end
local function through_slope(errors, outputs)
  return errors:map(function(e, i, j) return e * outputs:at(i, j) * (1 - outputs:at(i, j)) end)
end

local function noise(i, j) return math.sin(i * 12.9898 + j * j * 78.233) end

local inputs = Matrix(48, 6, noise)
local targets = Matrix(48, 2, function(i, j) return inputs:at(i, j) * inputs:at(i, j + 2) > 0 and 1 or 0 end)
local first, second = Matrix(6, 12, noise), Matrix(12, 2, noise)

local function train()
  local hidden = (inputs * first):map(sigmoid)
  local outputs = (hidden * second):map(sigmoid)
  local errors = outputs - targets
  local late = through_slope(errors, outputs)
  local early = through_slope(late * second:transposed(), hidden)
  second = second - 0.1 * (hidden:transposed() * late)
  first = first - 0.1 * (inputs:transposed() * early)
  return errors:squared_norm(), hidden
end

local function nearest_rows(points)
  local total = 0
  for i = 1, points.rows do
    local best, best_gap = 0, math.huge
    for other = 1, points.rows do
      local gap = 0
      for j = 1, points.columns do gap = gap + math.abs(points:at(i, j) - points:at(other, j)) end
      if other ~= i and gap < best_gap then best, best_gap = other, gap end
    end
    total = total + best
  end
  return total
end

local loss, hidden, neighbours = 0, nil, 0
for _ = 1, tonumber(arg[1]) or 45 do
  for _ = 1, 10 do loss, hidden = train() end
  neighbours = neighbours + nearest_rows(hidden)
end
print(("%.5f %d"):format(loss, neighbours))
