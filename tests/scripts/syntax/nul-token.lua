-- A message never says that it is near a NUL byte.
print(select(2, load("return\0", "=a"))) -- expect: a:1: unexpected symbol
print(select(2, load("if x \0", "=a"))) -- expect: a:1: 'then' expected
print(select(2, load("return\1", "=a"))) -- expect: a:1: unexpected symbol near '<\1>'
