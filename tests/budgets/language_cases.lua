-- Worst cases for the operators and statements, and for ways around a budget.
local kinds = require "kinds"
local charged, flat, runaway = kinds.charged, kinds.flat, kinds.runaway
local TWO = "local a, b = text(), text()"
local NUMERAL = "local s = text(' ') .. 1"

return {
  -- Work inside one instruction.
  ["equal strings"] = charged(TWO, "local _ = a == b"),
  ["ordered strings"] = charged(TWO, "local _ = a < b"),
  ["long key read"] = charged(TWO .. " local t = { [a] = 1 }", "local _ = t[b]"),
  ["long key write"] = charged(TWO .. " local t = { [a] = 1 }", "t[b] = pass"),
  ["long constant key"] = flat("local t, f = {}, load('local t = ... return t.' .. ('x'):rep(200000))", "f(t)"),
  ["long constant compared"] = charged("local s, f = ('x'):rep(200000), load('return ... == [[' .. ('x'):rep(200000) .. ']]')", "f(s)"),
  concatenation = charged(TWO, "local _ = 1 .. a .. b"),
  ["concatenation of floats"] = flat("local x = 1e300 / 7", "local _ = x .. x .. x .. x .. x .. x"),
  ["concatenation shared"] = flat("local s = text() .. 'x' s = s .. 'x'", "local _ = s .. 'y'"),
  ["concatenation doubling"] = runaway("", "local s = 'x' for _ = 1, 40 do s = s .. s end"),
  ["numeral as a limit"] = charged(NUMERAL, "for _ = 1, s do end"),
  ["float remainder"] = flat("local a, b = 1e308, 3e-308", ("local _ = a % b "):rep(20)),
  ["float power"] = flat("local a = 1e-310", ("local _ = a ^ 1.0001 "):rep(20)),
  ["inherited read"] = charged("local t = chain('__index', {})", "local _ = t[pass]"),
  ["inherited field"] = flat("local t = chain('__index', { x = 1 })", "local _ = t.x"),
  ["inherited write"] = charged("local t = chain('__newindex', {})", "t[1] = pass"),
  ["called chain"] = charged("local t = chain('__call', type)", "t()"),
  ["called cycle"] = runaway("local t = {} setmetatable(t, { __call = t })", "while true do pcall(t) end"),
  ["varargs passed"] = runaway("local function f(...) while true do type(...) end end", "f(table.unpack(list()))"),
  ["varargs packed"] = runaway("local function f(...) while true do local _ = { ... } end end", "f(table.unpack(list()))"),
  ["varargs growing"] = runaway("local function f(...) return f(1, ...) end", "f()"),
  ["varargs returned"] = runaway("local t = list() local function f(n) if n == 0 then return table.unpack(t) end return 1, f(n - 1) end",
    "f(100000)"),
  ["wide frame"] = flat("local f = load('local a' .. (', a'):rep(190))", "f()"),
  ["wide closure"] = flat(
    "local names = {} for i = 1, 190 do names[i] = 'a' .. i end names = table.concat(names, ',')" ..
    "local f = load(('local %s for _ = 1, 100 do local _ = function() return %s end end'):format(names, names))", "f()"),
  ["narrow closures"] = flat(
    "local names = {} for i = 1, 190 do names[i] = 'a' .. i end names = table.concat(names, ',')" ..
    "local f = load(('local %s local f = function() return %s end for _ = 1, 100 do %s end'):format(names, names," ..
    "('f = function() return a1, a2, a3, a4, a5, a6, a7 end '):rep(10)))", "f()"),
  ["error in a long chunk name"] = flat("local f = load('error(1 .. 2)', text())", "pcall(f)"),
  ["sized constructor"] = flat("local f = load('return { error(), ' .. ('1,'):rep(50000) .. '}')", "pcall(f)"),
  ["straight line"] = charged("local f = load('local a = 1 ' .. ('a = a + 1 '):rep(10000))", "f()"),

  -- Tables that keep changing form.
  ["last item toggled"] = flat("local t = list() for i = 2, #t - 1 do t[i] = nil end", "t[50000] = nil t[50000] = 1"),
  ["gap toggled"] = flat("local t = list()", "t[1] = nil t[#t] = nil t[1] = 1 t[#t + 1] = 1"),
  ["keys churned"] = flat("local t = dictionary(65535)", "t[-pass] = 1 t[-pass] = nil"),
  ["keys colliding"] = flat("local t = {}", "t[pass << 32] = 1"),
  ["shapes multiplied"] = flat("local keep = {}", "keep[#keep + 1] = { ['k' .. pass] = 1 }"),
  ["method replaced"] = flat("local class = {} local t = setmetatable({}, { __index = class })", "class.f = function() end t.f()"),
  ["new classes"] = flat("", "setmetatable({}, { __index = { f = type } }):f()"),

  ["items absorbed"] = flat("local t = {} for i = 2, 50000 do t[i] = i end",
    "t[1] = 1 local last = #t t[last] = nil t[last] = 1 t[1] = nil t[last + 2] = 1 t[last + 2] = nil"),
  ["array emptied"] = flat("local t = { table.unpack({}, 1, 200000) }", "t[200000] = 1 t[200000] = nil t[1] = 1 t[1] = nil"),
  ["first key revived"] = flat("local t = dictionary() for k in pairs(t) do t[k] = nil end", "t[1.5] = 1 t[1.5] = nil next(t)"),

  -- Compiling to machine code is not charged, so it must stay small beside the work that prompts it.
  ["hot loops"] = flat("local s = 'local a = 0 ' .. ('for i = 1, 1100 do a = a + i end '):rep(50)", "load(s)()"),
  ["hot wide function"] = flat(
    "local s = 'local t, a = {}, 0 for i = 1, 1100 do ' .. ('if i & 1 == 0 then a = a + 1 else t.x = a end '):rep(100) .. 'end'",
    "load(s)()"),
  ["hot with many variables"] = flat(
    "local s = 'local x = 0 ' for i = 1, 180 do s = s .. ('local a%d = %d '):format(i, i) end s = s .. 'for i = 1, 1100 do '" ..
    " for i = 1, 180 do s = s .. ('if i %% 7 == %d then a%d = a%d + x end '):format(i % 7, i, i) end s = s .. 'end'", "load(s)()"),
  ["hot callee in new callers"] = flat(
    "local source = 'local a, b = ... if a then ' .. ('b = b * 3 + 1 '):rep(20) .. 'end return b'" ..
    " callee = load(source) for i = 1, 2000 do callee(i % 2 == 0, i) end" ..
    " local s = 'for i = 1, 1100 do ' .. ('callee(false, i) '):rep(30) .. 'end'", "load(s)()"),
  ["hot nested loops"] = flat("local s = ('for i = 1, 1 do '):rep(40) .. 'for j = 1, 1100 do end ' .. ('end '):rep(40)", "load(s)()"),
  ["hot and invalidated"] = flat("local f = load('for i = 1, 1100 do local _ = changing + i end')", "changing = pass f()"),
  ["hot with changing types"] = flat("local values = { 1, 1.5, '1' } local f = load('local a = ... ' .. ('a = a + a - a '):rep(200))",
    "f(values[pass // 1100 % 3 + 1])"),

  -- Errors.
  ["error caught"] = flat("local function f() local t t.x = 1 end", "pcall(f)"),
  ["error with a long name"] = charged("local f = load(('x'):rep(200000) .. '()')", "pcall(f)"),
  ["error with a long type"] = flat("local t = setmetatable({}, { __name = text() })", "pcall(function() return t < t end)"),
  ["error late in a function"] = flat("local f = load('goto last do ' .. ('x = y.z '):rep(10000) .. 'end ::last:: x.y()')", "pcall(f)"),
  ["error in an argument"] = charged("package.loaded.a = dictionary() package.loaded._G = nil", "pcall(rawlen)"),
  ["error with a huge type"] = runaway("local t = setmetatable({}, { __name = ('x'):rep(3e7) })",
    "while true do pcall(function() return t < t end) pcall(rawlen, t.x) pcall(string.len, t) end"),
  ["error with a huge text"] = runaway("local s = ('x'):rep(6e7)", "while true do pcall(function() error(s) end) end"),
  ["error with a huge function name"] = flat("package.loaded[text()] = { debug.traceback, f = spin }" ..
    "local c = coroutine.create(function() coroutine.yield() end) coroutine.resume(c)" ..
    "package.loaded[text()].f = debug.getinfo(c, 1, 'f').func", "debug.traceback(c)"),
  ["error in a finalizer"] = flat("local s = ('x'):rep(2e7) local m = { __gc = function() error(s, 0) end }", "setmetatable({}, m)"),
  ["error through native calls"] = flat("local function f() string.gsub('x', 'x', f) end", "pcall(f)"),
  ["error under many frames"] = flat("", "pcall(deep, 1000, error)"),
  ["error in each close"] = flat("local c = setmetatable({}, { __close = error })" ..
    "local function f(n) local _ <close> = c if n > 0 then f(n - 1) end end", "pcall(f, 1000)"),
  ["stack overflow caught"] = runaway("local function f() f() end", "while true do pcall(f) end"),
  ["stack overflow in each pcall"] = runaway("local function f() while true do pcall(f) end end", "f()"),
  ["stack overflow in a handler"] = runaway("local function f() xpcall(f, f) end", "while true do f() end"),
  ["stack of metamethods"] = runaway("local t = setmetatable({}, { __index = function(t) return t.x end })",
    "while true do pcall(function() return t.x end) end"),

  -- The collector.
  ["heap of tables"] = flat("local t", "t = { t, {}, {}, {} }"),
  ["heap of closures"] = flat("local f", "local g = f f = function() return g end"),
  ["heap of strings"] = flat("local t = {}", "t[#t + 1] = 'a string that is new ' .. pass"),
  ["heap of stacks"] = flat("local t = {}", "t[#t + 1] = coroutine.wrap(deep) t[#t](1000, coroutine.yield)"),
  ["heap nearly full"] = flat("local t = {} for i = 1, 57 do t[i] = text() end", "local _ = { pass, pass, pass }"),
  ["heap tangled"] = runaway("",
    "local keep, ring, n = { tangle(1 << 19) }, {}, 0 for i = 1, 27 do keep[i + 1] = text() end" ..
    " while true do n = n + 1 ring[n % 2] = text() end"),
  ["heap tangled by threads"] = runaway("",
    "local keep, ring, n = { tangle(1 << 19) }, {}, 0 for i = 1, 27 do keep[i + 1] = text() end" ..
    " local create = coroutine.create while true do n = n + 1 ring[n % 2000 + 1] = create(spin) end"),
  ["heap tangled and collected"] = runaway("", "local keep = tangle(1 << 19) while true do collectgarbage() end"),
  ["ephemerons touched"] = runaway("",
    "local t, key = setmetatable({}, { __mode = 'k' }), {} for _ = 1, 260000 do local new = {} t[new] = key key = new end" ..
    " local keep, ring, n = {}, {}, 0 for i = 1, 34 do keep[i] = text() end" ..
    " while true do n = n + 1 ring[n % 12 + 1] = ('x'):rep(500000) end"),
  ["ephemerons collected"] = runaway("",
    "local t, key = setmetatable({}, { __mode = 'k' }), {} for _ = 1, 260000 do local new = {} t[new] = key key = new end" ..
    " while true do collectgarbage() end"),
  ["heap of serial numbers"] = runaway("", "local t = {} for i = 1, 300000 do t[i] = {} tostring(t[i]) end while true do t[1] = text() end"),
  ["heap of large and small"] = runaway("",
    "while true do local t = {} for i = 1, 20000 do t[i] = ('x'):rep(2500) end t = nil t = ('x'):rep(6e7) t = nil t = tangle(1 << 19) end"),
  ["heap fragmented"] = flat("local keep = {}", "local s = ('x'):rep(50 + pass // 20000 * 64 % 2000) if pass % 50 == 0 then keep[#keep + 1] = s end"),
  ["old table touched"] = flat("local t = { table.unpack({}, 1, 900000) } t[900000] = 1", "t[1] = ('x'):rep(2000)"),
  ["ephemeron chain"] = flat("local t, key = setmetatable({}, { __mode = 'k' }), {}", "local new = {} t[new] = key key = new"),
  ["weak table"] = flat("local t = setmetatable(dictionary(100000), { __mode = 'v' })", "t[1] = { pass }"),
  ["garbage under many frames"] = runaway("", "deep(100000, function() while true do local _ = {} end end)"),
  ["finalizer at exit"] = runaway("", "keep = setmetatable({}, { __gc = spin })"),
  ["finalizer in a collection"] = runaway("", "setmetatable({}, { __gc = spin }) pcall(collectgarbage)"),
  ["finalizer reborn"] = flat("local m = {} function m.__gc(t) setmetatable(t, m) end", "setmetatable({}, m)"),
  ["finalizer failing"] = flat("local m = { __gc = error }", "setmetatable({}, m)"),

  -- Outliving the budget.
  ["empty loop"] = runaway("", "::again:: goto again"),
  ["tail calls"] = runaway("local function f() return f() end", "f()"),
  ["native iterator"] = runaway("", "for _ in type, 1 do end"),
  ["loop in a close"] = runaway("", "local _ <close> = setmetatable({}, { __close = spin }) spin()"),
  ["loop in coroutines"] = runaway("", "while true do coroutine.resume(coroutine.create(spin)) end"),
  ["loop in a reader"] = runaway("", "while true do load(spin) end"),
  ["loop in a comparison"] = runaway("", "while true do pcall(table.sort, { 1, 2, 3 }, spin) end"),
  ["loop in an error's text"] = runaway("", "error(setmetatable({}, { __tostring = spin }))"),
  ["memory error caught"] = runaway("", "while true do pcall(string.rep, 'x', 1e9) end"),
}
