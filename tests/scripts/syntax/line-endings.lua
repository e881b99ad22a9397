-- Any line ending counts as one line, and reads as "\n" inside a long string.
for _, ending in ipairs { "\n", "\r", "\r\n", "\n\r" } do
  local source = ("local s = [[@a@b]]@@error(s:gsub('\\n', '/') .. '')"):gsub("@", ending)
  print(pcall(load(source, "=test")))
end
-- expect: false	test:5: a/b
-- expect: false	test:5: a/b
-- expect: false	test:5: a/b
-- expect: false	test:5: a/b
