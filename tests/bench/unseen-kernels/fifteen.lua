-- Sliding puzzles are solved by iterative deepening, with the Manhattan distance as a bound.
local neighbours, distance = {}, {}
for square = 1, 16 do
  local row, column = math.floor((square - 1) / 4), (square - 1) % 4
  neighbours[square], distance[square] = {}, {}
  for other = 1, 16 do
    distance[square][other] = math.abs(row - math.floor((other - 1) / 4)) + math.abs(column - (other - 1) % 4)
    if distance[square][other] == 1 then table.insert(neighbours[square], other) end
  end
end

local board, nodes = {}, 0
local function search(hole, previous, estimate, allowed)
  nodes = nodes + 1
  if estimate == 0 then return true end
  for _, square in ipairs(neighbours[hole]) do
    local tile = board[square]
    local after = estimate - distance[tile][square] + distance[tile][hole]
    if square ~= previous and after < allowed then
      board[hole], board[square] = tile, 16
      if search(square, hole, after, allowed - 1) then return true end
      board[hole], board[square] = 16, tile
    end
  end
  return false
end

local rounds, state, moves = tonumber(arg[1]) or 40, 1880, 0
for _ = 1, rounds do
  local hole, estimate = 16, 0
  for square = 1, 16 do board[square] = square end
  for _ = 1, math.min(100, 30 * rounds) do
    state = state * 16807 % 2147483647
    local square = neighbours[hole][state % #neighbours[hole] + 1]
    estimate = estimate - distance[board[square]][square] + distance[board[square]][hole]
    board[hole], board[square], hole = board[square], 16, square
  end
  local allowed = estimate
  while not search(hole, 0, estimate, allowed) do allowed = allowed + 2 end
  moves = moves + allowed
end
print(moves, nodes)
