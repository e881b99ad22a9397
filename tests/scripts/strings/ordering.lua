-- Strings are ordered byte by byte, past any NUL.
print("a" < "b", "a" < "ab", "" < "a", "Z" < "a", "10" < "9", "a" <= "a", "b" >= "ab")
-- expect: true	true	true	true	true	true	true
print("a\0a" < "a\0b", "a" < "a\0", "a\0" <= "a", "\255" > "z")
-- expect: true	true	false	true
