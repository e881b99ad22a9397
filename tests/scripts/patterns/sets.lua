-- Ranges, classes and awkward characters in sets.
local text = "a-z]^ 5%_"
for _, set in ipairs { "[a-c]", "[a-]", "[]]", "[^]]", "[%]%-]", "[z^]", "[^%w%s]", "[%d_]", "[%%]", "[c-a]" } do
  print(set, text:gsub(set, "."))
end
-- expect: [a-c]	.-z]^ 5%_	1
-- expect: [a-]	..z]^ 5%_	2
-- expect: []]	a-z.^ 5%_	1
-- expect: [^]]	...].....	8
-- expect: [%]%-]	a.z.^ 5%_	2
-- expect: [z^]	a-.]. 5%_	2
-- expect: [^%w%s]	a.z.. 5..	5
-- expect: [%d_]	a-z]^ .%.	2
-- expect: [%%]	a-z]^ 5._	1
-- expect: [c-a]	a-z]^ 5%_	0
