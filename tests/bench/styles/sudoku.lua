-- Solves Sudoku with dancing links, as a contest entry would: one long function over parallel
-- arrays, with goto for backtracking.
local function solve(puzzle, wanted)
  local L, R, U, D, C, S, ROW = {}, {}, {}, {}, {}, {}, {}
  for c = 0, 324 do L[c], R[c], U[c], D[c], C[c], S[c], ROW[c] = (c - 1) % 325, (c + 1) % 325, c, c, c, 0, 0 end
  local n = 324
  for cell = 0, 80 do
    local y, x, given = math.floor(cell / 9), cell % 9, puzzle:byte(cell + 1) - 48
    local box = y - y % 3 + math.floor(x / 3)
    for digit = 1, 9 do
      if given < 1 or given == digit then
        for k, c in ipairs { cell + 1, 81 + y * 9 + digit, 162 + x * 9 + digit, 243 + box * 9 + digit } do
          n = n + 1
          L[n], R[n] = k == 1 and n + 3 or n - 1, k == 4 and n - 3 or n + 1
          U[n], D[n], C[n], ROW[n], S[c] = U[c], c, c, cell * digit, S[c] + 1
          D[U[c]] = n
          U[c] = n
        end
      end
    end
  end

  local function cover(c)
    L[R[c]], R[L[c]] = L[c], R[c]
    local i = D[c]
    while i ~= c do
      local j = R[i]
      while j ~= i do
        U[D[j]], D[U[j]], S[C[j]] = U[j], D[j], S[C[j]] - 1
        j = R[j]
      end
      i = D[i]
    end
  end

  local function uncover(c)
    local i = U[c]
    while i ~= c do
      local j = L[i]
      while j ~= i do
        U[D[j]], D[U[j]], S[C[j]] = j, j, S[C[j]] + 1
        j = L[j]
      end
      i = U[i]
    end
    L[R[c]], R[L[c]] = c, c
  end

  local chosen, depth, found, checksum, best, row, j = {}, 0, 0, 0, 0, 0, 0
  ::descend::
  if R[0] == 0 then
    found = found + 1
    for level = 1, depth do checksum = checksum + ROW[chosen[level]] end
    if found == wanted then return checksum end
    goto retreat
  end
  best, j = R[0], R[0]
  while j ~= 0 and S[best] > 1 do
    if S[j] < S[best] then best = j end
    j = R[j]
  end
  cover(best)
  row = D[best]
  ::try::
  if row == C[row] then
    uncover(row)
    goto retreat
  end
  depth = depth + 1
  chosen[depth], j = row, R[row]
  while j ~= row do
    cover(C[j])
    j = R[j]
  end
  goto descend
  ::retreat::
  if depth == 0 then return checksum end
  row, depth = chosen[depth], depth - 1
  j = L[row]
  while j ~= row do
    uncover(C[j])
    j = L[j]
  end
  row = D[row]
  goto try
end

local total = 0
for round = 1, tonumber(arg[1]) or 45 do
  local clues = {}
  for cell = 0, 80 do
    local y, x = math.floor(cell / 9), cell % 9
    clues[cell + 1] = (cell * cell + round * cell) % 11 < 2 and (y * 3 + math.floor(y / 3) + x) % 9 + 1 or "."
  end
  total = total + solve(table.concat(clues), 1200)
end
print(total)
