-- Least squares: the normal equations of a random design are solved by Cholesky's factorisation.
local state = 31337
local function random()
  state = state * 16807 % 2147483647
  return state / 2147483647 - 0.5
end

local function gram(design, n)
  local result = {}
  for i = 1, n do
    local row, left = {}, design[i]
    for j = 1, i do
      local sum, right = 0, design[j]
      for k = 1, #left do sum = sum + left[k] * right[k] end
      row[j] = sum
    end
    result[i] = row
  end
  return result
end

local function factorise(a, n)
  for i = 1, n do
    for j = 1, i do
      local sum = a[i][j]
      for k = 1, j - 1 do sum = sum - a[i][k] * a[j][k] end
      a[i][j] = i == j and math.sqrt(sum) or sum / a[j][j]
    end
  end
end

local function solve(lower, b, n)
  for i = 1, n do
    for k = 1, i - 1 do b[i] = b[i] - lower[i][k] * b[k] end
    b[i] = b[i] / lower[i][i]
  end
  for i = n, 1, -1 do
    for k = i + 1, n do b[i] = b[i] - lower[k][i] * b[k] end
    b[i] = b[i] / lower[i][i]
  end
end

local rounds = tonumber(arg[1]) or 60
local n, total = math.min(100, 12 * rounds), 0
for _ = 1, rounds do
  local design, b = {}, {}
  for i = 1, n do
    design[i], b[i] = {}, random()
    for k = 1, 2 * n do design[i][k] = random() end
  end
  local a = gram(design, n)
  factorise(a, n)
  solve(a, b, n)
  for i = 1, n do total = total + math.abs(b[i]) end
end
print(("%.6f"):format(total))
