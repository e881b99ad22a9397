-- %f works at both ends of the subject; an unmatched %b gives nil.
print(("cat concat cat"):gsub("%f[%w]cat%f[%W]", "dog"))
-- expect: dog concat dog	2
print(("f(a(b)c) d"):match("%b()"), ("f(open"):match("%b()"))
-- expect: (a(b)c)	nil
print(("\v"):find("%s"))
-- expect: 1	1
