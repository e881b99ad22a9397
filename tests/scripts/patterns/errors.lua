-- Malformed patterns and replacements are refused.
local function try(source) print(select(2, pcall(assert(load(source, "=test"))))) end

try "('a'):find('%')"
-- expect: test:1: malformed pattern (ends with '%')
try "('a'):find('[a')"
-- expect: test:1: malformed pattern (missing ']')
try "('a'):find('(a')"
-- expect: test:1: unfinished capture
try "('a'):match('a)')"
-- expect: test:1: invalid pattern capture
try "('a'):find('%1')"
-- expect: test:1: invalid capture index %1
try "('a'):find('%f')"
-- expect: test:1: missing '[' after '%f' in pattern
try "('a'):find('%b(')"
-- expect: test:1: malformed pattern (missing arguments to '%b')
try "('a'):find(('()'):rep(33))"
-- expect: test:1: too many captures
try "('a'):gsub('a', '%2')"
-- expect: test:1: invalid capture index %2
try "('a'):gsub('a', '%z')"
-- expect: test:1: invalid use of '%' in replacement string
try "('a'):gsub('a', { a = {} })"
-- expect: test:1: invalid replacement value (a table)
try "('a'):gsub('a', true)"
-- expect: test:1: bad argument #2 to 'gsub' (string/function/table expected, got boolean)
