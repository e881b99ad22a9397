-- A module loads once, through package.preload or a searcher.
local loads = 0
package.preload.counter = function(...) loads = loads + 1 return { ... } end
local module, origin = require "counter"
print(module[1], module[2], origin, require "counter" == module, loads)
-- expect: counter	:preload:	:preload:	true	1
package.preload.silent = function() end
print(require "silent", package.loaded.silent, require "string" == string)
-- expect: true	true	true
table.insert(package.searchers, function(name)
  if name == "made.up" then return function(_, extra) return extra end, "from searcher" end
  return "not made up"
end)
print(require "made.up")
-- expect: from searcher	from searcher
local _, message = pcall(require, "no.such.module")
print(message:match("^[^\n]*"), message:find("not made up", 1, true) ~= nil)
-- expect: module 'no.such.module' not found:	true
