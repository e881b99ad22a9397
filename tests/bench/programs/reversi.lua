-- Plays Reversi against itself with alpha-beta search and a table of known positions.
local EMPTY, BLACK, WHITE, EDGE = 0, 1, 2, 3
local DIRECTIONS = { -11, -10, -9, -1, 1, 9, 10, 11 }
local HASH_MODULUS = 1099511627689

local CORNER_WEIGHTS = {
  { 120, -20, 20, 5 },
  { -20, -40, -5, -5 },
  { 20, -5, 15, 3 },
  { 5, -5, 3, 3 },
}

-- The board is ten by ten, so that a walk in any direction ends on an edge square.
local SQUARES, WEIGHTS, HASH_KEYS = {}, {}, {}
do
  local seed = 5
  for row = 1, 8 do
    for column = 1, 8 do
      local square = row * 10 + column + 1
      SQUARES[#SQUARES + 1] = square
      WEIGHTS[square] = CORNER_WEIGHTS[math.min(row, 9 - row)][math.min(column, 9 - column)]
      HASH_KEYS[square] = { [EMPTY] = 0 }
      for color = BLACK, WHITE do
        seed = seed * 48271 % 2147483647
        HASH_KEYS[square][color] = seed * 509
      end
    end
  end
end

local function opponent(color) return color == BLACK and WHITE or BLACK end

local Board = {}
Board.__index = Board

function Board.new()
  local board = setmetatable({ cells = {}, history = {}, turn = BLACK, hash = 0 }, Board)
  for square = 1, 100 do board.cells[square] = WEIGHTS[square] and EMPTY or EDGE end
  board:put(45, WHITE)
  board:put(46, BLACK)
  board:put(55, BLACK)
  board:put(56, WHITE)
  return board
end

function Board:put(square, color)
  local keys = HASH_KEYS[square]
  self.hash = (self.hash - keys[self.cells[square]] + keys[color]) % HASH_MODULUS
  self.cells[square] = color
end

-- The square that closes a run of the opponent's discs, if there is one.
function Board:bracket(square, direction, color)
  local cells, other = self.cells, opponent(color)
  square = square + direction
  if cells[square] ~= other then return nil end
  repeat square = square + direction until cells[square] ~= other
  return cells[square] == color and square or nil
end

function Board:is_legal(square, color)
  if self.cells[square] ~= EMPTY then return false end
  for _, direction in ipairs(DIRECTIONS) do
    if self:bracket(square, direction, color) then return true end
  end
  return false
end

function Board:moves()
  local moves = {}
  for _, square in ipairs(SQUARES) do
    if self:is_legal(square, self.turn) then moves[#moves + 1] = square end
  end
  return moves
end

-- With no square, the player passes.
function Board:play(square)
  local color, flipped = self.turn, {}
  if square then
    for _, direction in ipairs(DIRECTIONS) do
      local stop = self:bracket(square, direction, color)
      if stop then
        for between = square + direction, stop - direction, direction do
          self:put(between, color)
          table.insert(flipped, between)
        end
      end
    end
    self:put(square, color)
  end
  table.insert(self.history, { square = square, flipped = flipped })
  self.turn = opponent(color)
end

function Board:undo()
  local move = table.remove(self.history)
  for _, square in ipairs(move.flipped) do self:put(square, self.turn) end
  if move.square then self:put(move.square, EMPTY) end
  self.turn = opponent(self.turn)
end

function Board:just_passed()
  local last = self.history[#self.history]
  return last ~= nil and last.square == nil
end

function Board:count(color)
  local count = 0
  for _, square in ipairs(SQUARES) do
    if self.cells[square] == color then count = count + 1 end
  end
  return count
end

function Board:evaluate()
  local cells, mine, score = self.cells, self.turn, 0
  for i = 1, #SQUARES do
    local square = SQUARES[i]
    local cell = cells[square]
    if cell == mine then
      score = score + WEIGHTS[square]
    elseif cell ~= EMPTY then
      score = score - WEIGHTS[square]
    end
  end
  return score
end

local Player = {}
Player.__index = Player

function Player.new(depth)
  return setmetatable({ depth = depth, best_moves = {}, nodes = 0 }, Player)
end

function Player:order(moves, favourite)
  table.sort(moves, function(a, b)
    if a == favourite or b == favourite then return b ~= favourite end
    if WEIGHTS[a] ~= WEIGHTS[b] then return WEIGHTS[a] > WEIGHTS[b] end
    return a < b
  end)
end

function Player:search(board, depth, alpha, beta)
  self.nodes = self.nodes + 1
  if depth == 0 then return board:evaluate() end

  local moves = board:moves()
  if #moves == 0 then
    if board:just_passed() then return 1000 * (board:count(board.turn) - board:count(opponent(board.turn))) end
    board:play(nil)
    local score = -self:search(board, depth - 1, -beta, -alpha)
    board:undo()
    return score
  end

  local key = board.hash * 2 + board.turn
  self:order(moves, self.best_moves[key])
  local best = moves[1]
  for _, square in ipairs(moves) do
    board:play(square)
    local score = -self:search(board, depth - 1, -beta, -alpha)
    board:undo()
    if score > alpha then alpha, best = score, square end
    if alpha >= beta then break end
  end
  self.best_moves[key] = best
  return alpha, best
end

function Player:choose(board)
  local _, square = self:search(board, self.depth, -1000000, 1000000)
  return square
end

local size = tonumber(arg[1]) or 4
for game = 1, size do
  local board = Board.new()
  local players = { Player.new(math.min(size + 1, 4)), Player.new(math.min(size, 3)) }
  for ply = 1, 4 do
    local moves = board:moves()
    board:play(moves[(game * ply) % #moves + 1])
  end
  repeat
    local passed = board:just_passed()
    board:play(players[board.turn]:choose(board))
  until passed and board:just_passed()
  print(board:count(BLACK), board:count(WHITE), players[BLACK].nodes + players[WHITE].nodes)
end
