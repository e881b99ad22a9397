-- Escapes and long brackets end exactly where the manual says.
print('dir\\', 'next', "\0659", "\x41\u{42}")
-- expect: dir\	next	A9	AB
print("one \z
       line")
-- expect: one line
print([==[t[i[1]]]==], #[[
x]])
-- expect: t[i[1]]	1
print(load([[return "\300"]]) == nil)
-- expect: true
