-- What scripts/official-suite leaves out of Lua 5.4.8's test suite, and why. Only assertions about
-- the internals of the reference implementation belong here, and those that need its C libraries.
--
-- Each entry, under its file's name, blanks whole lines of a temporary copy:
--   { first, last, reason = "..." }    those lines (one line, without `last`)
--   { text = "...", reason = "..." }   each line that contains the text
-- With `backend = "vm"`, "walker" or "lua", it applies to that backend alone. With `needs = "PATH"`,
-- it applies only if the suite's folder lacks that file.
local NOT_BUILT = "the suite's C libraries have not been built"

return {
  attrib = {
    { 272, backend = "lua", needs = "libs/lib1.so", reason = NOT_BUILT },
  },
  calls = {
    { 475, 478, reason = "the bytes of the reference implementation's bytecode header" },
  },
  cstack = {},
  db = {
    { text = "_HOOKKEY", reason = "the registry table where the reference implementation keeps hooks" },
  },
  errors = {
    { text = "too many registers", backend = "walker", reason = "the tree walker has no registers" },
  },
  gc = {},
  gengc = {},
  main = {
    { 230, 232, needs = "libs/lib2-v2.so", reason = NOT_BUILT },
  },
}
