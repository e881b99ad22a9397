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

-- The line is the one that Lua has read up to when it finds the error.
refuse "goto x\nlocal a\n\n"
-- expect: test:4: no visible label 'x' for <goto> at line 1
refuse "local function f()\ngoto x\nend\n\nlocal a\n"
-- expect: test:5: no visible label 'x' for <goto> at line 2
refuse "goto x\nbreak\n"
-- expect: test:3: no visible label 'x' for <goto> at line 1
refuse "break\nlocal a"
-- expect: test:2: break outside loop at line 1
refuse "goto x\nlocal a\n::x::\n;\n::y::\n\nprint(a)"
-- expect: test:7: <goto x> at line 1 jumps into the scope of local 'a'
refuse "::x::\ndo\n::x::\nend"
-- expect: test:4: label 'x' already defined on line 1
refuse "local x <const> = 1\nfunction x()\nend\ny = 1"
-- expect: test:4: attempt to assign to const variable 'x'
refuse "local x <static>\n= 1"
-- expect: test:2: unknown attribute 'static'

local function names(prefix, count, separator)
  local list = {}
  for i = 1, count do list[i] = prefix .. i end
  return table.concat(list, separator or ", ")
end
refuse("local " .. names("a", 201) .. "\n= 1")
-- expect: test:2: too many local variables (limit is 200) in main function near '='
refuse("local " .. names("a", 201))
-- expect: test:1: too many local variables (limit is 200) in main function near <eof>
refuse("local " .. names("a", 197) .. " for i\nin f do end")
-- expect: test:2: too many local variables (limit is 200) in main function near 'in'
refuse(("local %s function f() local %s\nreturn function() return %s + %s\nend end")
  :format(names("a", 150), names("b", 150), names("a", 150, "+"), names("b", 106, "+")))
-- expect: test:3: too many upvalues (limit is 255) in function at line 2 near 'end'
print(load("::a::\n::a::\nx = 1", "=c"))
-- expect: nil	c:3: label 'a' already defined on line 2
print(load("goto b\ngoto a\nlocal x ::a:: ::b:: x = 1", "=c"))
-- expect: nil	c:3: <goto b> at line 1 jumps into the scope of local 'x'
print(load("local a <close>,\nb <close>\n= 1", "=c"))
-- expect: nil	c:3: multiple to-be-closed variables in local list
print(pcall(load, ("do "):rep(210), "=c"))
-- expect: true	nil	C stack overflow
