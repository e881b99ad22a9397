-- Five servers agree on a log by the Raft protocol, over a network that delays, drops and
-- partitions. A server changes its role by changing its metatable.
local seed = 60221
local function between(low, high)
  seed = seed * 16807 % 2147483647
  return low + seed % (high - low + 1)
end

local network = { now = 0, due = {}, servers = {}, sent = 0, isolated = nil }

function network.send(from, to, message)
  network.sent = network.sent + 1
  if from == network.isolated or to == network.isolated or between(1, 50) == 1 then return end
  local at = network.now + between(1, 4)
  message.from = from
  network.due[at] = network.due[at] or {}
  table.insert(network.due[at], { to = to, message = message })
end

local Server = {}
local function role(name)
  local methods = setmetatable({ role = name }, { __index = Server })
  methods.__index = methods
  return methods
end
local Follower, Candidate, Leader = role "follower", role "candidate", role "leader"

function Server:send(to, kind, message)
  message.kind, message.term = kind, self.term
  network.send(self.id, to, message)
end

function Server:term_at(index) return index > 0 and self.log[index].term or 0 end
function Server:wait() self.deadline = network.now + between(20, 40) end

function Server:receive(message)
  if message.term > self.term then
    self.term, self.voted_for = message.term, nil
    setmetatable(self, Follower)
  end
  local handler = self["on_" .. message.kind]
  if handler and message.term == self.term then handler(self, message) end
end

function Server:tick()
  if network.now < self.deadline then return end
  setmetatable(self, Candidate)
  self.term, self.voted_for, self.votes = self.term + 1, self.id, 1
  self:wait()
  for _, peer in ipairs(self.peers) do
    self:send(peer, "request_vote", { last_index = #self.log, last_term = self:term_at(#self.log) })
  end
end

local commands = {
  set = function(store, command) store[command.key] = command.value end,
  add = function(store, command) store[command.key] = (store[command.key] or 0) + command.value end,
  delete = function(store, command) store[command.key] = nil end,
}

function Server:commit_up_to(index)
  while self.committed < index do
    self.committed = self.committed + 1
    local command = self.log[self.committed].command
    commands[command.operation](self.store, command)
  end
end

function Follower:on_request_vote(request)
  local my_term = self:term_at(#self.log)
  local current = request.last_term > my_term or (request.last_term == my_term and request.last_index >= #self.log)
  if current and not self.voted_for then
    self.voted_for = request.from
    self:wait()
    self:send(request.from, "vote", {})
  end
end

function Follower:on_append(request)
  self:wait()
  if request.previous > #self.log or self:term_at(request.previous) ~= request.previous_term then
    return self:send(request.from, "appended", { success = false, hint = self.committed })
  end
  for offset, entry in ipairs(request.entries) do
    local index = request.previous + offset
    if self.log[index] and self.log[index].term ~= entry.term then
      for stale = #self.log, index, -1 do self.log[stale] = nil end
    end
    self.log[index] = self.log[index] or { term = entry.term, command = entry.command }
  end
  local matched = request.previous + #request.entries
  self:commit_up_to(math.min(request.committed, matched))
  self:send(request.from, "appended", { success = true, matched = matched })
end

function Candidate:on_append(request) setmetatable(self, Follower):on_append(request) end

function Candidate:on_vote()
  self.votes = self.votes + 1
  if self.votes < 3 then return end
  setmetatable(self, Leader)
  self.progress = {}
  for _, peer in ipairs(self.peers) do self.progress[peer] = { next = #self.log + 1, matched = 0 } end
end

function Leader:tick()
  if network.now % 3 ~= 0 then return end
  self:wait()
  for _, peer in ipairs(self.peers) do
    local previous, entries = self.progress[peer].next - 1, {}
    for index = previous + 1, math.min(#self.log, previous + 16) do entries[#entries + 1] = self.log[index] end
    self:send(peer, "append", {
      previous = previous, previous_term = self:term_at(previous), entries = entries, committed = self.committed,
    })
  end
end

function Leader:on_appended(reply)
  local progress = self.progress[reply.from]
  progress.matched = math.max(progress.matched, reply.matched or reply.hint)
  progress.next = progress.matched + 1
  if not reply.success then return end
  local matched = { #self.log }
  for _, other in pairs(self.progress) do matched[#matched + 1] = other.matched end
  table.sort(matched)
  if self:term_at(matched[3]) == self.term then self:commit_up_to(matched[3]) end
end

local names = { "alder", "birch", "cedar", "elm", "fir" }
for _, id in ipairs(names) do
  local server = setmetatable({ id = id, term = 0, log = {}, committed = 0, store = {}, peers = {} }, Follower)
  for _, peer in ipairs(names) do
    if peer ~= id then table.insert(server.peers, peer) end
  end
  server:wait()
  network.servers[id] = server
end

local operations = { "set", "add", "add", "delete" }
for now = 1, 500 * (tonumber(arg[1]) or 110) do
  network.now = now
  if now % 150 == 0 then network.isolated = names[between(1, 8)] end
  for _, delivery in ipairs(network.due[now] or {}) do network.servers[delivery.to]:receive(delivery.message) end
  network.due[now] = nil
  for _, id in ipairs(names) do
    local server = network.servers[id]
    if server.role == "leader" and now % 2 == 0 then
      local command = { operation = operations[between(1, 4)], key = "key" .. between(1, 200), value = between(1, 99) }
      table.insert(server.log, { term = server.term, command = command })
    end
    server:tick()
  end
end

for _, id in ipairs(names) do
  local server, sum = network.servers[id], 0
  for _, value in pairs(server.store) do sum = sum + value end
  print(id, server.role, server.term, server.committed, sum)
end
print(network.sent)
