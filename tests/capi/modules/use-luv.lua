-- An event loop: timers that resume a coroutine, files, a TCP echo on the loopback address, a child
-- process, and threads, each of which makes a Lua state of its own.
local uv = require "luv"

local function sleep(milliseconds)
  local thread, timer = coroutine.running(), uv.new_timer()
  timer:start(milliseconds, 0, function()
    timer:close()
    assert(coroutine.resume(thread))
  end)
  coroutine.yield()
end
coroutine.wrap(function()
  for tick = 1, 3 do
    sleep(1)
    print("tick", tick)
  end
end)()
uv.run()

local file = assert(uv.fs_open("data", "w+", tonumber("644", 8)))
uv.fs_write(file, { "two ", "pieces" }, 0, function(problem, count)
  print(problem, count, uv.fs_read(file, 100, 0), uv.fs_fstat(file).size, uv.fs_close(file))
end)
uv.run()
print(uv.fs_stat "missing")

local server, client = uv.new_tcp(), uv.new_tcp()
assert(server:bind("127.0.0.1", 0))
server:listen(1, function()
  local peer = uv.new_tcp()
  server:accept(peer)
  peer:read_start(function(_, data)
    if data then return peer:write(data:upper()) end
    peer:shutdown(function() peer:close() server:close() end)
  end)
end)
client:connect("127.0.0.1", server:getsockname().port, function()
  local received = {}
  client:write(("echo "):rep(30000))
  client:shutdown()
  client:read_start(function(_, data)
    received[#received + 1] = data
    if data then return end
    print(table.concat(received) == ("ECHO "):rep(30000))
    client:close()
  end)
end)
uv.run()

local child
child = uv.spawn("sh", { args = { "-c", "exit 3" } }, function(status, signal)
  print("child", status, signal)
  child:close()
end)
uv.run()

local work = uv.new_work(function(limit)
  local sum = 0
  for index = 1, limit do sum = sum + index end
  return tostring(sum)
end, function(sum) print("worker", sum) end)
work:queue(10000)
uv.run()

local message
message = uv.new_async(function(text)
  print("thread", text)
  message:close()
end)
local thread = uv.new_thread(function(async, word) async:send(word:rep(2)) end, message, "ab")
uv.run()
thread:join()
print(pcall(uv.timer_start, "no timer"))
