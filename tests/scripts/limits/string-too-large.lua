-- flags: --max-memory none
-- Without a memory budget, an impossible string is an ordinary error.
print(pcall(string.rep, "xx", math.maxinteger))
-- expect: false	resulting string too large
