-- Backtracking on a board with a border: every knight's tour from a corner is counted.
local function count_tours(width, height)
  local stride, free = width + 4, {}
  for square = 1, stride * (height + 4) do free[square] = false end
  for row = 2, height + 1 do
    for column = 3, width + 2 do free[row * stride + column] = true end
  end
  local jumps = { -2 * stride - 1, -2 * stride + 1, -stride - 2, -stride + 2, stride - 2, stride + 2, 2 * stride - 1, 2 * stride + 1 }
  local visits = 0
  local function extend(square, left)
    visits = visits + 1
    if left == 0 then return 1 end
    local tours = 0
    free[square] = false
    for i = 1, #jumps do
      if free[square + jumps[i]] then tours = tours + extend(square + jumps[i], left - 1) end
    end
    free[square] = true
    return tours
  end
  return extend(2 * stride + 3, width * height - 1), visits
end

local size = tonumber(arg[1]) or 3
print(count_tours(math.min(5, size + 2), 4))
if size > 1 then print(count_tours(size + 2, 5)) end
if size > 1 then print(count_tours(size + 3, 4)) end
