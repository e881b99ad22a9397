-- Labels, break and attributes are checked while compiling.
local function refuse(source) print(select(2, load(source, "=test"))) end

refuse "goto nowhere"
-- expect: test:1: no visible label 'nowhere' for <goto> at line 1
refuse "do ::inner:: end goto inner"
-- expect: test:1: no visible label 'inner' for <goto> at line 1
refuse "::twice:: ::twice::"
-- expect: test:1: label 'twice' already defined on line 1
refuse "goto over local x ::over:: print(x)"
-- expect: test:1: <goto over> at line 1 jumps into the scope of local 'x'
refuse "::outer:: local function f() goto outer end"
-- expect: test:1: no visible label 'outer' for <goto> at line 1
refuse "local x <const> = 1 x = 2"
-- expect: test:1: attempt to assign to const variable 'x'
refuse "local x <close> = nil return function() x = 2 end"
-- expect: test:1: attempt to assign to const variable 'x'
refuse "local x <static> = 1"
-- expect: test:1: unknown attribute 'static'
refuse "local a <close>, b <close> = nil, nil"
-- expect: test:1: multiple to-be-closed variables in local list
print(load "if x then break end" == nil)
-- expect: true
