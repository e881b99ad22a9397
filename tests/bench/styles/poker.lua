-- Texas hold'em between six bots: shuffling, ranking hands, rounds of betting, and a few trial
-- deals before each decision to guess the odds.
local seed = 7741
local function roll(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides + 1
end

local SUITS = { "clubs", "diamonds", "hearts", "spades" }
local NAMES = { "high card", "pair", "two pair", "three of a kind", "straight", "flush",
  "full house", "four of a kind", "straight flush" }
local STREETS = { { cards = 0, bet = 2 }, { cards = 3, bet = 2 }, { cards = 1, bet = 4 }, { cards = 1, bet = 4 } }

local deck = {}
for _, suit in ipairs(SUITS) do
  for rank = 2, 14 do table.insert(deck, { rank = rank, suit = suit }) end
end

local function shuffle(cards)
  for i = #cards, 2, -1 do
    local j = roll(i)
    cards[i], cards[j] = cards[j], cards[i]
  end
end

local function straightTop(present)
  local run = present[14] and 1 or 0 -- the ace also counts as one
  local top
  for rank = 2, 14 do
    run = present[rank] and run + 1 or 0
    if run >= 5 then top = rank end
  end
  return top
end

-- One number: the category, the ranks that make it, then the best `kickers` other cards.
local function score(category, present, kickers, ...)
  local ranks, used = { ... }, {}
  for _, rank in ipairs(ranks) do used[rank] = true end
  for rank = 14, 2, -1 do
    if kickers == 0 then break end
    if present[rank] and not used[rank] then
      ranks[#ranks + 1], kickers = rank, kickers - 1
    end
  end
  local value = category
  for i = 1, 5 do value = value * 15 + (ranks[i] or 0) end
  return value, NAMES[category]
end

local function rankHand(hole, board)
  local counts, bySuit, flush = {}, {}, nil
  for _, cards in ipairs({ hole, board }) do
    for _, card in ipairs(cards) do
      counts[card.rank] = (counts[card.rank] or 0) + 1
      local suited = bySuit[card.suit] or { size = 0 }
      bySuit[card.suit], suited[card.rank], suited.size = suited, true, suited.size + 1
      if suited.size == 5 then flush = suited end
    end
  end
  local four, three, twos = nil, nil, {}
  for rank = 14, 2, -1 do
    local count = counts[rank] or 0
    if count == 4 then four = rank
    elseif count == 3 and not three then three = rank
    elseif count >= 2 then table.insert(twos, rank) end
  end
  local top = straightTop(flush or counts)
  if flush and top then return score(9, flush, 0, top) end
  if four then return score(8, counts, 1, four) end
  if three and twos[1] then return score(7, counts, 0, three, twos[1]) end
  if flush then return score(6, flush, 5) end
  if top then return score(5, counts, 0, top) end
  if three then return score(4, counts, 2, three) end
  if twos[2] then return score(3, counts, 1, twos[1], twos[2]) end
  if twos[1] then return score(2, counts, 3, twos[1]) end
  return score(1, counts, 5)
end

local Player = {}
Player.__index = Player

function Player.new(name, nerve, trials)
  return setmetatable({ name = name, nerve = nerve, trials = trials, chips = 0, wins = 0 }, Player)
end

function Player:odds(board)
  local seen, unseen, won = { [self.hole[1]] = true, [self.hole[2]] = true }, {}, 0
  for _, card in ipairs(board) do seen[card] = true end
  for _, card in ipairs(deck) do
    if not seen[card] then table.insert(unseen, card) end
  end
  for _ = 1, self.trials do
    shuffle(unseen)
    local full = {}
    for i = 1, 5 do full[i] = board[i] or unseen[i + 2] end
    if rankHand(self.hole, full) >= rankHand({ unseen[1], unseen[2] }, full) then won = won + 1 end
  end
  return won / self.trials
end

local players = { Player.new("rock", 0.7, 10), Player.new("fox", 0.55, 12), Player.new("mule", 0.3, 4),
  Player.new("owl", 0.5, 16), Player.new("hare", 0.45, 5), Player.new("bull", 0.2, 6) }
local shown = {}

local function playHand()
  shuffle(deck)
  local dealt, pot, board, live = 0, 0, {}, {}
  local function draw()
    dealt = dealt + 1
    return deck[dealt]
  end
  for seat, player in ipairs(players) do
    player.hole, live[seat] = { draw(), draw() }, player
  end
  for _, street in ipairs(STREETS) do
    for _ = 1, street.cards do table.insert(board, draw()) end
    for seat = #live, 1, -1 do
      local player = live[seat]
      if #live > 1 and player:odds(board) < player.nerve then
        table.remove(live, seat)
      else
        player.chips, pot = player.chips - street.bet, pot + street.bet
      end
    end
  end
  local best, winners, winning = 0, nil, nil
  for _, player in ipairs(live) do
    local value, name = rankHand(player.hole, board)
    if value > best then best, winners, winning = value, {}, name end
    if value == best then table.insert(winners, player) end
  end
  for i, player in ipairs(winners) do
    local share = math.floor(pot / #winners) + (i == 1 and pot % #winners or 0)
    player.chips, player.wins = player.chips + share, player.wins + 1
  end
  shown[winning] = (shown[winning] or 0) + 1
  table.insert(players, table.remove(players, 1))
end

for _ = 1, 6 * (tonumber(arg[1]) or 105) do playHand() end
for _, player in ipairs(players) do print(player.name, player.chips, player.wins) end
local tally = {}
for i, name in ipairs(NAMES) do tally[i] = shown[name] or 0 end
print("winning hands", table.concat(tally, " "))
