-- Parses XML in pieces, with callbacks from C to Lua, and into a tree.
local lxp, lom = require "lxp", require "lxp.lom"
local depth, deepest, characters, total = 0, 0, 0, 0
local parser = lxp.new {
  StartElement = function(_, _, attributes)
    depth = depth + 1
    deepest = math.max(deepest, depth)
    total = total + (attributes.price or 0)
  end,
  EndElement = function() depth = depth - 1 end,
  CharacterData = function(_, text) characters = characters + #text end,
  Comment = function(self, text) print(text, self:pos()) end,
}
assert(parser:parse "<?xml version='1.0'?>\n<shop><!--stock-->")
for index = 1, 3000 do
  assert(parser:parse(("<item price='%d'><name>a &amp; <![CDATA[<b>]]></na"):format(index)))
  assert(parser:parse "me></item>")
end
assert(parser:parse "</shop>")
assert(parser:parse())
parser:close()
print(depth, deepest, characters, total)

local tree = lom.parse "<a x='1' y='2'>text<b/></a>"
print(tree.tag, tree.attr[2], tree.attr.y, tree[1], tree[2].tag)
print(lxp.new {}:parse "<a>\n</b>")
local failing = lxp.new { StartElement = function() error "from a callback" end }
print(pcall(failing.parse, failing, "<a/>"))
print(pcall(parser.parse, parser, "<a/>"))
