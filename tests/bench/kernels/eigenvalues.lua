-- Eigenvalues of symmetric matrices by Jacobi rotations, checked against a determinant from
-- Cholesky's factoring. A translation of Fortran, with global routines.
function covariance(n, shift)
  local a = {}
  for i = 1, n do
    a[i] = {}
    for j = 1, n do a[i][j] = 1 / (1 + math.abs(i - j)) end
    a[i][i] = 2 + (i * shift) % 5
  end
  return a
end

function rotate(a, v, n, p, q)
  local theta = (a[q][q] - a[p][p]) / (2 * a[p][q])
  local t = 1 / (math.abs(theta) + math.sqrt(theta * theta + 1))
  if theta < 0 then t = -t end
  local c = 1 / math.sqrt(t * t + 1)
  local s = t * c
  for k = 1, n do
    local g, h = a[k][p], a[k][q]
    a[k][p] = c * g - s * h
    a[k][q] = s * g + c * h
  end
  for k = 1, n do
    local g, h = a[p][k], a[q][k]
    a[p][k] = c * g - s * h
    a[q][k] = s * g + c * h
    g, h = v[p][k], v[q][k]
    v[p][k] = c * g - s * h
    v[q][k] = s * g + c * h
  end
end

function diagonalise(a, n)
  local v = {}
  for i = 1, n do
    v[i] = {}
    for j = 1, n do v[i][j] = i == j and 1 or 0 end
  end
  repeat
    local rotations = 0
    for p = 1, n - 1 do
      for q = p + 1, n do
        if math.abs(a[p][q]) > 1e-9 then
          rotate(a, v, n, p, q)
          rotations = rotations + 1
        end
      end
    end
  until rotations == 0
  return v
end

function log_determinant(a, n)
  local l, sum = {}, 0
  for i = 1, n do
    l[i] = {}
    for j = 1, i do
      local s = a[i][j]
      for k = 1, j - 1 do s = s - l[i][k] * l[j][k] end
      l[i][j] = i == j and math.sqrt(s) or s / l[j][j]
    end
    sum = sum + 2 * math.log(l[i][i])
  end
  return sum
end

local N, by_factors, by_values, corner = 30, 0, 0, 0
for shift = 1, tonumber(arg[1]) or 90 do
  local a = covariance(N, shift / 7)
  by_factors = by_factors + log_determinant(a, N)
  corner = corner + math.abs(diagonalise(a, N)[1][1])
  for i = 1, N do by_values = by_values + math.log(a[i][i]) end
end
print(("%.6f %.6f %.6f"):format(by_factors, by_values, corner))
