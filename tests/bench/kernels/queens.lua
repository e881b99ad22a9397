-- Counts placements of n queens by backtracking: once by looking at the earlier rows, and once with
-- flags for columns and diagonals, some of which have negative indices.
N = math.min(5 + (tonumber(arg[1]) or 6), 12)

function is_safe(placed, row, column)
  for earlier = 1, row - 1 do
    local other = placed[earlier]
    if other == column or other - earlier == column - row or other + earlier == column + row then
      return false
    end
  end
  return true
end

function place(placed, row)
  if row > N then
    solutions = solutions + 1
    return
  end
  for column = 1, N do
    if is_safe(placed, row, column) then
      placed[row] = column
      place(placed, row + 1)
    end
  end
end

local function count_with_flags(n)
  local columns, rising, falling = {}, {}, {}
  local function try(row)
    if row == n then return 1 end
    local found = 0
    for c = 0, n - 1 do
      if not (columns[c] or rising[row + c] or falling[row - c]) then
        columns[c], rising[row + c], falling[row - c] = true, true, true
        found = found + try(row + 1)
        columns[c], rising[row + c], falling[row - c] = false, false, false
      end
    end
    return found
  end
  return try(0)
end

solutions = 0
place({}, 1)
print(solutions, count_with_flags(N), count_with_flags(N + 1))
