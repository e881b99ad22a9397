-- A text adventure played by bots, in the style of a MUD's scripts: global functions, things cloned
-- from prototypes, verbs matched by patterns, hooks that may refuse, and saved games as Lua source.
seed = 1977
function dice(sides)
  seed = seed * 48271 % 2147483647
  return seed % sides + 1
end
function one_of(list) return list[dice(#list)] end

Thing = { name = "thing", weight = 1 }
function Thing:clone(fields)
  self.__index = self
  fields = setmetatable(fields or {}, self)
  fields.contents = {}
  return fields
end

function Thing:title() return (self.adjective and self.adjective .. " " or "") .. self.name end
function Thing:tell() end

function Thing:move_to(place)
  if self.location then
    for i, thing in ipairs(self.location.contents) do
      if thing == self then
        table.remove(self.location.contents, i)
        break
      end
    end
  end
  self.location = place
  table.insert(place.contents, self)
end

function Thing:burden()
  local total = self.weight
  for _, thing in pairs(self.contents) do total = total + thing:burden() end
  return total
end

function Thing:find(words)
  for _, thing in ipairs(self.contents) do
    if thing.name == words or thing:title() == words then return thing end
  end
end

Room = Thing:clone { name = "room" }
Item = Thing:clone { portable = true }
Weapon = Item:clone { damage = 3, weight = 4 }
Creature = Thing:clone { health = 12, weight = 0 }
Player = Creature:clone { heard = 0, score = 0 }
kinds = {
  Item:clone { name = "coin", weight = 0 }, Item:clone { name = "lamp", weight = 2 }, Item:clone { name = "apple" },
  Weapon:clone { name = "sword", damage = 6 }, Weapon:clone { name = "axe", weight = 7 },
  Item:clone { name = "idol", before_drop = function() return dice(3) > 1 and "It clings to your hand." end },
  Thing:clone { name = "statue" }, Creature:clone { name = "troll", health = 30 }, Creature:clone { name = "rat" },
}

function Player:tell(text) self.heard, self.last = self.heard + #text, text end

function Room:announce(template, actor, object)
  for _, listener in ipairs(self.contents) do
    local you = listener == actor
    if listener.heard then
      local text = template:gsub("%%(%a)", { a = you and "you" or actor.name, o = object:title(), s = you and "" or "s" })
      listener:tell(text:sub(1, 1):upper() .. text:sub(2))
    end
  end
end

function list_of(things, except)
  local text, count = "", 0
  for i, thing in ipairs(things) do
    if thing ~= except then
      local title = thing:title()
      if count > 0 then text = text .. (i == #things and " and " or ", ") end
      text, count = text .. (title:find("^[aeiou]") and "an " or "a ") .. title, count + 1
    end
  end
  return count > 0 and text or "nothing"
end

function refuse(reason) error({ reason = reason }) end

verbs = {}
function verb(pattern, action) table.insert(verbs, { pattern = "^" .. pattern .. "$", action = action }) end

verb("look", function(me)
  me:tell("You are in the " .. me.location:title() .. ". You see " .. list_of(me.location.contents, me) .. ".")
end)
verb("inventory", function(me) me:tell(("You carry %s (%d kg)."):format(list_of(me.contents), me:burden())) end)
verb("go (%a+)", function(me, way)
  local room = me.location.exits[way] or refuse("You cannot go " .. way .. ".")
  me.location:announce("%a leave%s the %o.", me, me.location)
  me:move_to(room)
  perform(me, "look")
end)
verb("take (.+)", function(me, words)
  local thing = me.location:find(words) or refuse("There is no " .. words .. " here.")
  if not thing.portable then refuse "It will not move." end
  if me:burden() + thing:burden() > 15 then refuse "You carry too much." end
  thing:move_to(me)
  me.location:announce("%a take%s the %o.", me, thing)
end)
verb("drop (.+)", function(me, words)
  local thing = me:find(words) or refuse("You have no " .. words .. ".")
  local objection = thing.before_drop and thing:before_drop(me)
  if objection then refuse(objection) end
  thing:move_to(me.location)
  me.location:announce("%a drop%s the %o.", me, thing)
end)
verb("hit (.-) with (.+)", function(me, whom, what)
  local foe, weapon = me.location:find(whom), me:find(what)
  if not (foe and foe.health) then refuse "Violence is not the answer." end
  foe.health = foe.health - dice(weapon and weapon.damage or 1)
  me.location:announce("%a strike%s the %o.", me, foe)
  if foe.health <= 0 then foe.health, me.score = nil, me.score + 10 end
end)

function perform(me, line)
  line = line:lower():gsub(" the ", " "):gsub("%s+", " ")
  for _, entry in ipairs(verbs) do
    local first, second = line:match(entry.pattern)
    if first then
      local ok, problem = pcall(entry.action, me, first, second)
      if not ok then me:tell(assert(problem.reason, problem)) end
      return
    end
  end
  me:tell "I beg your pardon?"
end

function save(thing)
  local text = "{name=" .. string.format("%q", thing:title()) .. ",score=" .. (thing.score or 0)
  for _, inner in ipairs(thing.contents) do text = text .. "," .. save(inner) end
  return text .. "}"
end

rooms, players, ways = {}, {}, { "north", "east", "south", "west", "up" }
adjectives = { "old", "rusty", "golden", "damp", "enormous", "small" }
for i = 1, 25 do rooms[i] = Room:clone { adjective = one_of(adjectives), name = one_of { "hall", "cave" }, exits = {} } end
for i, room in ipairs(rooms) do
  room.exits = { north = rooms[i - 5], south = rooms[i + 5], east = rooms[i + 1], west = rooms[i - 1] }
  for _ = 1, 6 do one_of(kinds):clone({ adjective = one_of(adjectives) }):move_to(room) end
end
for i = 1, 20 do
  players[i] = Player:clone { name = "guest" .. i }
  players[i]:move_to(one_of(rooms))
end

saved = 0
for turn = 1, 40 * (tonumber(arg[1]) or 210) do
  for _, me in ipairs(players) do
    local near, held = one_of(me.location.contents), #me.contents > 0 and one_of(me.contents).name or "hands"
    local choice = dice(12)
    perform(me, choice <= 3 and "Go " .. one_of(ways) or choice <= 6 and "take the " .. near:title()
      or choice <= 8 and "drop  " .. held or choice == 9 and "hit the " .. near.name .. " with the " .. held
      or one_of { "LOOK", "inventory", "xyzzy" })
  end
  if turn % 10 == 0 then saved = saved + #load("return " .. save(one_of(rooms)))() end
end

heard, score = 0, 0
for _, me in ipairs(players) do heard, score = heard + me.heard, score + me.score end
print(heard, score, saved, players[1].last)
