-- Nothing of a file with a syntax error runs.
print("never")
local x = = 1
-- expect error: unexpected symbol near '='
