-- The update loop of a game: entities made from mixins, state machines, a spatial grid, timers
-- and an event bus. Entities come and go, and gain and lose fields as they live.
local SIZE, CELL = 400, 25

local rng = { state = 1234 }

function rng:next()
  self.state = self.state * 16807 % 2147483647
  return self.state / 2147483647
end

function rng:range(low, high) return low + (high - low) * self:next() end

local function clamp(value, low, high)
  return value < low and low or value > high and high or value
end

local function distance(a, b)
  local dx, dy = a.x - b.x, a.y - b.y
  return math.sqrt(dx * dx + dy * dy), dx, dy
end

local function merge(target, ...)
  for i = 1, select("#", ...) do
    for key, value in pairs((select(i, ...))) do target[key] = value end
  end
  return target
end

-- The world ---------------------------------------------------------------------------------------

local world = { entities = {}, grid = {}, timers = {}, listeners = {}, tick = 0 }

function world:on(event, listener)
  self.listeners[event] = self.listeners[event] or {}
  table.insert(self.listeners[event], listener)
end

function world:emit(event, ...)
  for _, listener in ipairs(self.listeners[event] or {}) do listener(...) end
end

function world:later(ticks, action)
  local due = self.tick + ticks
  self.timers[due] = self.timers[due] or {}
  table.insert(self.timers[due], action)
end

function world:spawn(kind, properties)
  local entity = setmetatable(properties, kind.meta)
  table.insert(self.entities, entity)
  self:emit("spawned", entity)
  return entity
end

local function cell_of(x, y) return math.floor(x / CELL), math.floor(y / CELL) end

function world:index()
  local grid = {}
  for _, entity in ipairs(self.entities) do
    if entity.health then
      local column, row = cell_of(entity.x, entity.y)
      local key = row * 100 + column
      local cell = grid[key]
      if cell then cell[#cell + 1] = entity else grid[key] = { entity } end
    end
  end
  self.grid = grid
end

function world:nearest(origin, wanted)
  local column, row = cell_of(origin.x, origin.y)
  local best, best_gap = nil, CELL
  for r = row - 1, row + 1 do
    for c = column - 1, column + 1 do
      local cell = self.grid[r * 100 + c]
      for i = 1, cell and #cell or 0 do
        local other = cell[i]
        if not other.dead and wanted(other) then
          local gap = distance(origin, other)
          if gap < best_gap then best, best_gap = other, gap end
        end
      end
    end
  end
  return best, best_gap
end

function world:update(dt)
  self.tick = self.tick + 1
  for _, action in ipairs(self.timers[self.tick] or {}) do action() end
  self.timers[self.tick] = nil
  self:index()
  for i = 1, #self.entities do self.entities[i]:update(dt) end
  for i = #self.entities, 1, -1 do
    if self.entities[i].dead then table.remove(self.entities, i) end
  end
end

-- Mixins ------------------------------------------------------------------------------------------

local Moving = { vx = 0.0, vy = 0.0 }

function Moving:move(dt)
  self.x = clamp(self.x + self.vx * dt, 0.0, SIZE + 0.0)
  self.y = clamp(self.y + self.vy * dt, 0.0, SIZE + 0.0)
end

function Moving:head_for(target, speed)
  local gap, dx, dy = distance(target, self)
  if gap > 0 then self.vx, self.vy = dx / gap * speed, dy / gap * speed end
end

local Fading = {}

function Fading:fade()
  self.life = self.life - 1
  if self.life <= 0 then self.dead = true end
end

local Fighting = { armor = 0, reach = 4, state = "wander" }
local states = {}

function Fighting:hurt(amount, attacker)
  self.health = self.health - math.max(1, amount - self.armor)
  world:emit("hurt", self, amount)
  if self.health <= 0 and not self.dead then
    self.dead = true
    world:emit("died", self, attacker)
  elseif self.health < 8 then
    self.state, self.target = "flee", attacker
  end
end

function Fighting:update(dt)
  self.state = states[self.state](self) or self.state
  self:move(dt)
end

function states.wander(self)
  if rng:next() < 0.05 then self:head_for({ x = rng:range(0, SIZE), y = rng:range(0, SIZE) }, self.speed) end
  self.target = world:nearest(self, function(other) return other.team ~= self.team end)
  if self.target then return "chase" end
end

function states.chase(self)
  if self.target.dead then
    self.target = nil
    return "wander"
  end
  self:head_for(self.target, self.speed)
  if not self.resting and distance(self, self.target) < self.reach then
    self:attack(self.target)
    self.resting = true
    world:later(self.pause, function() self.resting = nil end)
  end
end

function states.flee(self)
  self:head_for(self.target, -self.speed)
  self.health = self.health + 0.25
  if self.health > 14 then return "wander" end
end

-- Kinds of entity ---------------------------------------------------------------------------------

local function kind(name, ...)
  local prototype = merge({ name = name }, ...)
  prototype.meta = { __index = prototype }
  return prototype
end

local Spark = kind("spark", Moving, Fading)

function Spark:update(dt)
  self.vx, self.vy = self.vx * 0.9, self.vy * 0.9
  self:move(dt)
  self:fade()
end

local Arrow = kind("arrow", Moving, Fading)

function Arrow:update(dt)
  self:move(dt)
  self:fade()
  local team = self.owner.team
  local victim, gap = world:nearest(self, function(other) return other.team ~= team end)
  if victim and gap < 3 then
    victim:hurt(6, self.owner)
    self.dead = true
  end
end

local Knight = kind("knight", Moving, Fighting, { armor = 2, speed = 12.0, pause = 6 })
local Wolf = kind("wolf", Moving, Fighting, { speed = 22.0, pause = 3 })
local Archer = kind("archer", Moving, Fighting, { speed = 9.0, reach = 22, pause = 8 })

function Knight:attack(target) target:hurt(9, self) end
function Wolf:attack(target) target:hurt(4, self) end

function Archer:attack(target)
  world:spawn(Arrow, { x = self.x, y = self.y, life = 12, owner = self }):head_for(target, 40.0)
end

local FIGHTERS = { Knight, Wolf, Archer }
local spawned, kills = {}, { red = 0, blue = 0 }

local function recruit(team)
  local fighter = FIGHTERS[math.floor(rng:range(1, 4))]
  world:spawn(fighter, { team = team, health = 30, x = rng:range(0, SIZE), y = rng:range(0, SIZE) })
end

world:on("spawned", function(entity) spawned[entity.name] = (spawned[entity.name] or 0) + 1 end)
world:on("died", function(_, attacker) kills[attacker.team] = kills[attacker.team] + 1 end)
world:on("died", function(victim) world:later(10, function() recruit(victim.team) end) end)
world:on("hurt", function(victim, amount)
  for _ = 1, amount, 3 do
    world:spawn(Spark, { x = victim.x, y = victim.y, vx = rng:range(-9, 9), vy = rng:range(-9, 9), life = 8 })
  end
end)

for i = 1, 240 do recruit(i % 2 == 0 and "red" or "blue") end
for _ = 1, 25 * (tonumber(arg[1]) or 70) do world:update(0.1) end
print(kills.red, kills.blue, spawned.arrow, spawned.spark, #world.entities)
