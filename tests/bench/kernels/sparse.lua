-- Products of a sparse matrix, in compressed rows, with a vector: alone, and in conjugate gradients.
local Sparse = {}
Sparse.__index = Sparse

function Sparse.new()
  return setmetatable({ n = 0, start = { 1 }, column = {}, value = {} }, Sparse)
end

function Sparse:add(column, value)
  table.insert(self.column, column)
  table.insert(self.value, value)
end

function Sparse:end_row()
  self.n = self.n + 1
  self.start[self.n + 1] = #self.value + 1
end

function Sparse:multiply(x, y)
  local start, column, value = self.start, self.column, self.value
  for row = 1, self.n do
    local sum = 0
    for i = start[row], start[row + 1] - 1 do sum = sum + x[column[i]] * value[i] end
    y[row] = sum
  end
end

local function filled(n, value)
  local v = {}
  for i = 1, n do v[i] = value end
  return v
end

local function dot(a, b)
  local sum = 0
  for i = 1, #a do sum = sum + a[i] * b[i] end
  return sum
end

local function conjugate_gradients(A, b, steps)
  local n = A.n
  local x, r, p, q = filled(n, 0), {}, {}, {}
  for i = 1, n do r[i], p[i] = b[i], b[i] end
  local rho = dot(r, r)
  for _ = 1, steps do
    A:multiply(p, q)
    local alpha = rho / dot(p, q)
    for i = 1, n do
      x[i] = x[i] + alpha * p[i]
      r[i] = r[i] - alpha * q[i]
    end
    local previous = rho
    rho = dot(r, r)
    for i = 1, n do p[i] = r[i] + rho / previous * p[i] end
  end
  return x
end

local N, A = 2000, Sparse.new()
for row = 1, N do
  A:add(row, 8 + row % 7 / 10)
  for _, offset in ipairs { -611, -45, -1, 1, 45, 611 } do
    if row + offset >= 1 and row + offset <= N then A:add(row + offset, -1.25) end
  end
  A:end_row()
end

local total, y = 0, {}
for round = 1, tonumber(arg[1]) or 50 do
  local x = conjugate_gradients(A, filled(N, round / 2), 20)
  for _ = 1, 30 do A:multiply(x, y) end
  total = total + x[1000] + y[17]
end
print(("%.6f"):format(total))
