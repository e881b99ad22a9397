-- Web pages from templates with sections, loops, filters and partials. A template is parsed into a
-- tree of nodes, each of which renders itself in a chain of scopes.
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local filters = {
  upper = string.upper,
  price = function(cents) return ("$%.2f"):format(cents / 100) end,
  slug = function(text) return (text:lower():gsub("%W+", "-")) end,
  count = function(list) return #list end,
}
local partials = {}

local function look_up(scope, path)
  while scope and (type(scope.value) ~= "table" or scope.value[path[1]] == nil) do
    if path[1] == "it" then return scope.value end
    scope = scope.outer
  end
  local value = scope and scope.value
  for _, name in ipairs(path) do value = value and value[name] end
  return value
end

local function render_all(nodes, scope, out)
  for _, node in ipairs(nodes) do node:render(scope, out) end
  return out
end

local function node_class(render)
  local metatable = { __index = { render = render } }
  return function(fields) return setmetatable(fields, metatable) end
end

local Text = node_class(function(self, _, out) out[#out + 1] = self.text end)
local Partial = node_class(function(self, scope, out) render_all(partials[self.name], scope, out) end)
local Variable = node_class(function(self, scope, out)
  local value = look_up(scope, self.path)
  for _, filter in ipairs(self.filters) do value = filter(value) end
  out[#out + 1] = tostring(value):gsub('[&<>"]', ENTITIES)
end)
local Section = node_class(function(self, scope, out)
  local value = look_up(scope, self.path)
  if self.inverted then
    if not value then render_all(self.body, scope, out) end
  elseif type(value) == "table" then
    for _, item in ipairs(value) do render_all(self.body, { value = item, outer = scope }, out) end
  elseif value then
    render_all(self.body, scope, out)
  end
end)

local function parse(source)
  local stack = { {} }
  for text, sigil, name, rest in (source .. "{{!end}}"):gmatch("(.-){{([#^/>!]?)([%w.]+)(.-)}}") do
    local nodes, path, chain = stack[#stack], {}, {}
    for part in name:gmatch("[^.]+") do table.insert(path, part) end
    for filter in rest:gmatch("|(%w+)") do table.insert(chain, filters[filter]) end
    if text ~= "" then table.insert(nodes, Text { text = text }) end
    if sigil == "#" or sigil == "^" then
      table.insert(stack, {})
      table.insert(nodes, Section { path = path, inverted = sigil == "^", body = stack[#stack] })
    elseif sigil == "/" then
      table.remove(stack)
    elseif sigil == ">" then
      table.insert(nodes, Partial { name = name })
    elseif sigil == "" then
      table.insert(nodes, Variable { path = path, filters = chain })
    end
  end
  return stack[1]
end

local PRODUCT = [[<li id="{{name|slug}}">{{name}} by {{maker.name|upper}}: {{cents|price}}
{{#sale}}<b>On sale at {{shop.name}}</b>{{/sale}}{{^stock}}<i>Sold out</i>{{/stock}}
{{#tags}}<a href="/tags/{{it|slug}}">{{it}}</a>{{/tags}}</li>]]
local PAGE = [[<h1>{{shop.name}}</h1>{{#shelves}}<h2>{{title}} ({{products|count}})</h2>
<ul>{{#products}}{{>product}}{{/products}}</ul>{{/shelves}}<footer>Page {{number}}</footer>]]

local size, page = 0, nil
for number = 1, tonumber(arg[1]) or 600 do
  local shelves = {}
  for shelf = 1, 5 do
    shelves[shelf] = { title = "Shelf <" .. shelf .. ">", products = {} }
    for i = 1, 10 do
      local n = number * 50 + shelf * 10 + i
      shelves[shelf].products[i] = {
        name = "Nuts & Bolts " .. n, maker = { name = "Works " .. n % 7 }, cents = n * 37 % 9999, sale = n % 4 == 0,
        stock = n % 5 > 0 and n % 5, tags = { "Size " .. n % 9, n % 2 == 0 and "Steel" or "Brass & Tin" },
      }
    end
  end
  partials.product = parse(PRODUCT)
  page = table.concat(render_all(parse(PAGE), { value = { shop = { name = 'The "Corner"' }, shelves = shelves, number = number } }, {}))
  size = size + #page
end
print(size, page:sub(-160))
