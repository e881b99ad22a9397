-- The update loop of a colony game: settlers find paths over a tile map, gather from bushes and
-- carry the food home while wolves chase them. Game-jam style: globals, and entities as bags of
-- components that come and go.
WIDTH, HEIGHT, DT = 56, 40, 0.125
TERRAIN = {
  grass = { cost = 2 }, forest = { cost = 4 }, marsh = { cost = 7 }, rock = { solid = true },
}
DIRECTIONS = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
world = { tiles = {}, entities = {}, seed = 8086 }
stats = { food = 0, paths = 0, searched = 0, bites = 0, deaths = 0 }

function roll(sides)
  world.seed = world.seed * 16807 % 2147483647
  return world.seed % sides + 1
end

function tileAt(x, y)
  local row = world.tiles[math.floor(y + 0.5)]
  return row and row[math.floor(x + 0.5)]
end

function randomOpenTile()
  local tile
  repeat tile = tileAt(roll(WIDTH), roll(HEIGHT)) until not tile.terrain.solid
  return tile
end

function distance(a, b)
  local dx, dy = a.x - b.x, a.y - b.y
  return math.sqrt(dx * dx + dy * dy)
end

-- A*, with the open tiles in buckets by their estimated total cost.
function findPath(start, goal)
  local open, spent, cameFrom, closed = { [0] = { start } }, { [start] = 0 }, {}, {}
  local lowest, highest = 0, 0
  stats.paths = stats.paths + 1
  while lowest <= highest do
    local tile = open[lowest] and table.remove(open[lowest])
    if tile == goal then
      local path = {}
      while tile do
        table.insert(path, 1, tile)
        tile = cameFrom[tile]
      end
      return path
    elseif not tile then
      lowest = lowest + 1
    elseif not closed[tile] then
      closed[tile] = true
      stats.searched = stats.searched + 1
      for _, direction in ipairs(DIRECTIONS) do
        local near = tileAt(tile.x + direction[1], tile.y + direction[2])
        if near and not near.terrain.solid then
          local cost = spent[tile] + near.terrain.cost
          if cost < (spent[near] or math.huge) then
            local estimate = cost + 2 * (math.abs(goal.x - near.x) + math.abs(goal.y - near.y))
            spent[near], cameFrom[near] = cost, tile
            open[estimate] = open[estimate] or {}
            table.insert(open[estimate], near)
            highest = math.max(highest, estimate)
          end
        end
      end
    end
  end
end

function spawn(place, entity)
  entity.position = { x = place.x, y = place.y }
  table.insert(world.entities, entity)
end

function spawnSettler()
  spawn(world.home, { settler = { carrying = 0 }, health = 3, speed = 4 + roll(8) / 4 })
end

function with(component)
  local index = 0
  return function()
    while true do
      index = index + 1
      local entity = world.entities[index]
      if not entity then return nil end
      if entity[component] then return entity, entity[component] end
    end
  end
end

function nearest(from, component, range)
  local best
  for entity in with(component) do
    local gap = distance(from.position, entity.position)
    if gap < range then best, range = entity, gap end
  end
  return best, range
end

function sendTo(entity, place)
  local path = findPath(tileAt(entity.position.x, entity.position.y), tileAt(place.x, place.y))
  if path then entity.route = { path = path, step = 1 } else entity.resting = 10 end
end

systems = {}
function system(component, update) table.insert(systems, { component = component, update = update }) end

system("route", function(entity, route, dt)
  local position, target = entity.position, route.path[route.step]
  local gap, stride = distance(position, target), entity.speed * dt / target.terrain.cost
  if gap > stride then
    position.x = position.x + (target.x - position.x) / gap * stride
    position.y = position.y + (target.y - position.y) / gap * stride
  else
    position.x, position.y, route.step = target.x, target.y, route.step + 1
    if route.step > #route.path then entity.route = nil end
  end
end)

system("settler", function(entity, settler)
  if entity.route or entity.resting then return end
  if settler.carrying > 0 and distance(entity.position, world.home) < 1 then
    stats.food, settler.carrying = stats.food + settler.carrying, 0
  end
  local bush, gap = nearest(entity, "berries", 12)
  if bush and gap < 1 then
    settler.carrying, entity.resting = settler.carrying + bush.berries, 1
    bush.berries, bush.growth = nil, 0
  elseif settler.carrying > 0 then
    sendTo(entity, world.home)
  else
    sendTo(entity, bush and bush.position or randomOpenTile())
  end
end)

system("wolf", function(entity)
  if entity.resting then return end
  local prey, gap = nearest(entity, "settler", 6)
  if prey and gap < 1 then
    prey.health, stats.bites = prey.health - 1, stats.bites + 1
    entity.route, entity.resting = nil, 8
    spawn(prey.position, { lifetime = 3 })
  elseif not entity.route then
    sendTo(entity, prey and prey.position or randomOpenTile())
  end
end)

system("growth", function(entity, growth, dt)
  entity.growth = growth + dt
  if entity.growth > 20 then entity.growth, entity.berries = nil, roll(5) end
end)

system("resting", function(entity, left, dt) entity.resting = left > dt and left - dt or nil end)
system("lifetime", function(entity, left, dt) entity.lifetime, entity.dead = left - dt, left <= dt end)

system("health", function(entity, health)
  if health > 0 then return end
  entity.dead, stats.deaths = true, stats.deaths + 1
  spawnSettler()
end)

function update(dt)
  for _, each in ipairs(systems) do
    for entity, component in with(each.component) do each.update(entity, component, dt) end
  end
  for i = #world.entities, 1, -1 do
    if world.entities[i].dead then table.remove(world.entities, i) end
  end
end

local mix = { "grass", "grass", "grass", "grass", "forest", "forest", "marsh", "rock" }
for y = 1, HEIGHT do
  world.tiles[y] = {}
  for x = 1, WIDTH do world.tiles[y][x] = { x = x, y = y, terrain = TERRAIN[mix[roll(#mix)]] } end
end
world.home = tileAt(WIDTH / 2, HEIGHT / 2)
world.home.terrain = TERRAIN.grass
for _ = 1, 50 do spawnSettler() end
for _ = 1, 60 do spawn(randomOpenTile(), { berries = roll(5) }) end
for _ = 1, 5 do spawn(randomOpenTile(), { wolf = true, speed = 7 }) end

for _ = 1, 50 * (tonumber(arg[1]) or 100) do update(DT) end

local spread = 0
for entity in with("speed") do spread = spread + math.floor(100 * distance(entity.position, world.home)) end
print("food", stats.food)
print("paths", stats.paths, stats.searched)
print("wolves", stats.bites, stats.deaths)
print("entities", #world.entities, spread)
