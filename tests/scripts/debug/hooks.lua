-- flags: --allow-debug
-- Hooks see lines, calls and counts, on their own coroutine only.
local function events(mask, source, count)
  local log, thread = {}, coroutine.create(load(source))
  debug.sethook(thread, function(event, line) log[#log + 1] = line or event end, mask, count)
  coroutine.resume(thread)
  return log
end
print(table.concat(events("l", "local x = 1\nif x > 1 then\nx = 2\nelse\nx = 3\nend\nreturn x"), " "))
-- expect: 1 2 5 7
print(table.concat(events("cr", "local function f() end\nf()\nreturn f()"), ", "))
-- expect: call, call, return, tail call, return
print(#events("", "for i = 1, 1000 do local x = i end", 100) >= 5, (debug.gethook()))
-- expect: true	nil
