-- Solves dense linear systems by LU factoring with partial pivoting, as a small module.
local linalg = {}

function linalg.copy(source)
  local result = {}
  for i, row in ipairs(source) do
    local line = {}
    for j = 1, #row do line[j] = row[j] end
    result[i] = line
  end
  return result
end

function linalg.factor(A)
  local n, pivots = #A, {}
  for j = 1, n do
    local best, largest = j, math.abs(A[j][j])
    for i = j + 1, n do
      local size = math.abs(A[i][j])
      if size > largest then best, largest = i, size end
    end
    if largest == 0 then error("singular matrix") end
    pivots[j] = best
    A[j], A[best] = A[best], A[j]
    local Aj = A[j]
    local reciprocal = 1 / Aj[j]
    for i = j + 1, n do
      local Ai = A[i]
      local factor = Ai[j] * reciprocal
      Ai[j] = factor
      for k = j + 1, n do Ai[k] = Ai[k] - factor * Aj[k] end
    end
  end
  return pivots
end

function linalg.solve(LU, pivots, b)
  local n = #LU
  for i = 1, n do b[i], b[pivots[i]] = b[pivots[i]], b[i] end
  for i = 2, n do
    for j = 1, i - 1 do b[i] = b[i] - LU[i][j] * b[j] end
  end
  for i = n, 1, -1 do
    for j = i + 1, n do b[i] = b[i] - LU[i][j] * b[j] end
    b[i] = b[i] / LU[i][i]
  end
  return b
end

local seed = 12345
local function random()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647 - 0.5
end

local N, A = 100, {}
for i = 1, N do
  A[i] = {}
  for j = 1, N do A[i][j] = random() end
end

local total = 0
for _ = 1, tonumber(arg[1]) or 150 do
  local LU, b = linalg.copy(A), {}
  for i = 1, N do b[i] = random() end
  total = total + linalg.solve(LU, linalg.factor(LU), b)[1]
end
print(("%.6f"):format(total))
