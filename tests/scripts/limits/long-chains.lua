-- Chains of ten thousand terms compile and run.
local function run(source) return assert(load(source))(1) end
print(run("local x = ... return x" .. (" + x"):rep(10000)))
-- expect: 10001
print(run("local x = ... return x" .. (" and x"):rep(10000)), run("return nil" .. (" or false"):rep(10000) .. " or 7"))
-- expect: 1	7
print(run("local x = ... if x == 0 then" .. (" elseif x == 2 then return 2"):rep(10000) .. " else return 'last' end"))
-- expect: last
print(run("local t = {} t.t = t return t == t" .. (".t"):rep(10000)))
-- expect: true
print(#run("local x = ... return x" .. (" .. x"):rep(150)))
-- expect: 151
