-- TCP and UDP between sockets of this process, on the loopback address, and the MIME filters.
local socket, mime, ltn12 = require "socket", require "mime", require "ltn12"
local server = assert(socket.bind("127.0.0.1", 0))
local _, port = server:getsockname()
local client = assert(socket.connect("127.0.0.1", port))
local peer = assert(server:accept())
client:settimeout(60)
peer:settimeout(60)

for index = 1, 200 do
  assert(client:send(("line %d\r\n"):format(index)))
  assert(peer:send(peer:receive "*l":upper() .. "\n"))
  assert(client:receive() == "LINE " .. index)
end
local block = ("0123456789"):rep(2000)
assert(client:send(block))
print(socket.select({ server, peer }, nil, 60)[1] == peer, peer:receive(#block, "prefix") == "prefix" .. block:sub(1, -7))
peer:settimeout(0)
print(peer:receive(100))
client:close()
peer:settimeout(60)
print(peer:receive())
print(pcall(server.send, server, "x"))
print(tostring(peer):match "^[^:]*", peer:close(), server:close())

local receiver, sender = assert(socket.udp4()), assert(socket.udp4())
assert(receiver:setsockname("127.0.0.1", 0))
receiver:settimeout(60)
assert(sender:sendto("a\0datagram", "127.0.0.1", (select(2, receiver:getsockname()))))
print(("%q"):format(receiver:receive()))

-- `protect` calls with a continuation, so a yield may cross it.
local resume = coroutine.wrap(socket.protect(function()
  socket.newtry(function() print "cleaned up" end)(nil, coroutine.yield "paused")
end))
print(resume())
print(resume "gave up")

local pieces = {}
assert(ltn12.pump.all(ltn12.source.string(block), ltn12.sink.chain(
  ltn12.filter.chain(mime.encode "base64", mime.wrap "base64", mime.decode "base64"), (ltn12.sink.table(pieces)))))
print(table.concat(pieces) == block, mime.b64 "Ember")
