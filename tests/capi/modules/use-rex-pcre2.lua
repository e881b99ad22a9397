-- Matching, iterating, splitting and replacing. The module allocates through lua_getallocf.
local rex = require "rex_pcre2"
print(rex.match("released on 2024-02-29", [[(\d{4})-(\d\d)-(\d\d)(T)?]]))
print(rex.find("Ember", "B(e)", 1, "i"))

local text = ("alpha beta gamma "):rep(3000)
local count = 0
for word in rex.gmatch(text, [[\b\w+a\b]]) do count = count + #word end
print(count, rex.count(text, "mm"))
local replaced, matches = rex.gsub(text, [[(\w)(\w*)]], function(first, rest) return first:upper() .. rest end)
print(replaced:sub(1, 16), #replaced, matches)
print(rex.gsub("a b c", [[\w]], { a = "1", b = false }), rex.gsub("ab", "(a)(b)", "%2%1"))
for piece, separator in rex.split("a, b;c", [[([,;])\s*]]) do print(piece, separator) end

local address = rex.new [[(?<user>\w+)@(?<host>[\w.]+)]]
local _, _, captures = address:tfind "write to someone@example.org"
print(captures.user, captures.host, tostring(address):match "^%S+")
print(pcall(rex.new, "(unclosed"))
print(pcall(rex.gsub, "a", "a", function() error "from a replacement" end))
