-- A roguelike: caves are dug, and creatures that are driven by behaviour trees look, hunt and fight.
local state = 1980
local function random(limit)
  state = state * 16807 % 2147483647
  return state % limit + 1
end

local WIDTH, HEIGHT = 40, 24
local STEPS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }
local Level = {}
Level.__index = Level

function Level.dig()
  local self = setmetatable({ tiles = {}, floors = {}, creatures = {}, log = {} }, Level)
  for y = 1, HEIGHT do
    self.tiles[y] = {}
    for x = 1, WIDTH do self.tiles[y][x] = { x = x, y = y, solid = true } end
  end
  local x, y = 20, 12
  while #self.floors < 350 do
    local tile, step = self.tiles[y][x], STEPS[random(4)]
    if tile.solid then table.insert(self.floors, tile) end
    tile.solid = false
    x, y = math.max(2, math.min(WIDTH - 1, x + step[1])), math.max(2, math.min(HEIGHT - 1, y + step[2]))
  end
  return self
end

function Level:in_sight(from, to)
  local x, y, dx, dy = from.x, from.y, math.abs(to.x - from.x), math.abs(to.y - from.y)
  local error = dx - dy
  while x ~= to.x or y ~= to.y do
    if self.tiles[y][x].solid then return false end
    local twice = 2 * error
    if twice > -dy then error, x = error - dy, x + (to.x > x and 1 or -1) end
    if twice < dx then error, y = error + dx, y + (to.y > y and 1 or -1) end
  end
  return true
end

function Level:step_toward(from, goal)
  local queue, seen, head = { goal }, { [goal] = true }, 1
  while queue[head] and head < 80 do
    local tile = queue[head]
    head = head + 1
    for _, step in ipairs(STEPS) do
      local near = self.tiles[tile.y + step[2]][tile.x + step[1]]
      if near == from then return tile end
      if not (near.solid or near.creature or seen[near]) then
        seen[near] = true
        table.insert(queue, near)
      end
    end
  end
end

local function move(creature, tile)
  if not tile or tile.solid or tile.creature then return false end
  creature.tile.creature, tile.creature, creature.tile = nil, creature, tile
  return true
end

local function distance(a, b) return math.abs(a.tile.x - b.tile.x) + math.abs(a.tile.y - b.tile.y) end

local function branch(stops_on)
  return function(children)
    return function(...)
      for _, child in ipairs(children) do
        if child(...) == stops_on then return stops_on end
      end
      return not stops_on
    end
  end
end
local sequence, first_of = branch(false), branch(true)

local function sees_enemy(self, level)
  self.target = nil
  for _, other in ipairs(level.creatures) do
    if other.side ~= self.side and other.health > 0 and distance(self, other) < (self.target and distance(self, self.target) or 9)
      and level:in_sight(self.tile, other.tile) then
      self.target = other
    end
  end
  return self.target ~= nil
end

local function strike(self, level)
  if distance(self, self.target) > 1 then return false end
  local damage = random(self.strength)
  self.target.health = self.target.health - damage
  table.insert(level.log, self.name .. " hits " .. self.target.name .. " for " .. damage)
  if self.target.health <= 0 then self.target.tile.creature = nil end
  return true
end

local mind = first_of {
  sequence { function(self) return self.health < 5 end, function(self) self.health = self.health + 1 return true end },
  sequence { sees_enemy, first_of { strike, function(self, level) return move(self, level:step_toward(self.tile, self.target.tile)) end } },
  function(self, level)
    local step = STEPS[random(4)]
    return move(self, level.tiles[self.tile.y + step[2]][self.tile.x + step[1]])
  end,
}

local blows, last = 0, nil
for _ = 1, tonumber(arg[1]) or 150 do
  local level = Level.dig()
  for i = 1, 24 do
    local tile = level.floors[i * 14]
    tile.creature = { name = (i % 2 == 0 and "orc " or "elf ") .. i, side = i % 2, health = 30, strength = 3 + i % 5, tile = tile }
    level.creatures[i] = tile.creature
  end
  for _ = 1, 40 do
    for _, creature in ipairs(level.creatures) do
      if creature.health > 0 then mind(creature, level) end
    end
  end
  blows, last = blows + #level.log, level.log[#level.log]
end
print(blows, last)
