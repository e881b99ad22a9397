-- A static site generator: Markdown pages with front matter become HTML inside a layout.
-- It leans on string patterns, as most Lua text tools do.
local insert, concat = table.insert, table.concat

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local function escape(text) return (text:gsub('[&<>"]', ENTITIES)) end
local function slug(text) return (text:lower():gsub("%W+", "-"):gsub("^%-", ""):gsub("%-$", "")) end

local function inline(text)
  local out, position = {}, 1
  while true do
    local at = text:find("[*`%[]", position)
    insert(out, escape(text:sub(position, at and at - 1)))
    if not at then return concat(out) end
    local mark = text:sub(at, at)
    local inner, target, after
    if mark == "`" then
      inner, after = text:match("^`([^`]+)`()", at)
      if inner then insert(out, "<code>" .. escape(inner) .. "</code>") end
    elseif mark == "[" then
      inner, target, after = text:match("^(%b[])%((%S-)%)()", at)
      if inner then insert(out, ('<a href="%s">%s</a>'):format(escape(target), inline(inner:sub(2, -2)))) end
    else
      mark, inner, after = text:match("^(%*%*?)([^*]+)%1()", at)
      local tag = mark == "**" and "strong" or "em"
      if inner then insert(out, "<" .. tag .. ">" .. inline(inner) .. "</" .. tag .. ">") end
    end
    if not inner then insert(out, text:sub(at, at)) end
    position = after or at + 1
  end
end

-- The run of lines from `i` that match, as their captures, and the index after it.
local function take(lines, i, pattern)
  local taken = {}
  while lines[i] do
    local rest = lines[i]:match(pattern)
    if not rest then break end
    taken[#taken + 1], i = rest, i + 1
  end
  return taken, i
end

local parse
local RULES = {
  { "^#+ ", function(lines, i)
    local marks, title = lines[i]:match("^(#+)%s+(.-)%s*$")
    return { type = "heading", level = #marks, title = title }, i + 1
  end },
  { "^    ", function(lines, i)
    local code, after = take(lines, i, "^    (.*)")
    return { type = "code", text = concat(code, "\n") }, after
  end },
  { "^>", function(lines, i)
    local quoted, after = take(lines, i, "^> ?(.*)")
    return { type = "quote", children = parse(quoted) }, after
  end },
  { "^%- ", function(lines, i)
    local list = { type = "list" }
    while lines[i] and lines[i]:sub(1, 2) == "- " do
      local item, after = take(lines, i + 1, "^  (.*)")
      insert(item, 1, lines[i]:sub(3))
      list[#list + 1], i = parse(item), after
    end
    return list, i
  end },
  { "^%S", function(lines, i)
    local text, after = take(lines, i, "^[^-#>%s].*")
    return { type = "paragraph", text = concat(text, " ") }, after
  end },
}

function parse(lines)
  local blocks, i = {}, 1
  while i <= #lines do
    local block, after
    for _, rule in ipairs(RULES) do
      if lines[i]:find(rule[1]) then
        block, after = rule[2](lines, i)
        break
      end
    end
    blocks[#blocks + 1] = block
    i = math.max(after or 0, i + 1)
  end
  return blocks
end

local writers = {}

local function render(blocks, page)
  local parts = {}
  for i, block in ipairs(blocks) do parts[i] = writers[block.type](block, page) end
  return concat(parts, "\n")
end

function writers.paragraph(block) return "<p>" .. inline(block.text) .. "</p>" end
function writers.code(block) return "<pre>" .. escape(block.text) .. "</pre>" end
function writers.quote(block, page) return "<blockquote>" .. render(block.children, page) .. "</blockquote>" end

function writers.heading(block, page)
  local id, title = slug(block.title), inline(block.title)
  insert(page.contents, { id = id, title = title })
  return string.format('<h%d id="%s">%s</h%d>', block.level, id, title, block.level)
end

function writers.list(block, page)
  local html = "<ul>"
  for _, item in ipairs(block) do html = html .. "<li>" .. render(item, page) .. "</li>" end
  return html .. "</ul>"
end

local function fill(template, values)
  template = template:gsub("{{#(%w+)}}(.-){{/%1}}", function(name, body)
    local rows = {}
    for i, row in ipairs(values[name]) do rows[i] = fill(body, row) end
    return concat(rows)
  end)
  return (template:gsub("{{(%w+)}}", values))
end

local LAYOUT = [[
<html><head><title>{{title}} | {{section}}</title></head>
<body><nav>{{#contents}}<a href="#{{id}}">{{title}}</a>{{/contents}}</nav>
<main>{{body}}</main></body></html>]]

local function publish(source)
  local header, body = source:match("^%-%-%-\n(.-\n)%-%-%-\n(.*)")
  local page, lines = { contents = {} }, {}
  for key, value in header:gmatch("(%w+):%s*([^\n]*)") do page[key] = escape(value) end
  for line in body:gmatch("([^\n]*)\n") do insert(lines, line) end
  page.body = render(parse(lines), page)
  return fill(LAYOUT, page), #page.contents
end

local state = 7741
local function pick(list)
  state = state * 16807 % 2147483647
  return list[state % #list + 1]
end

local WORDS = {}
for word in ([[the a Garden soil needs water before frost and seeds grow under glass when light
  returns prune Roses early R&D <5cm "hardy" compost with care in Spring]]):gmatch("%S+") do
  insert(WORDS, word)
end
local MARKUP = { "%s", "%s", "%s", "%s", "%s,", "*%s*", "**%s**", "`%s`", "[%s](/notes?a=1&b=2)", "[%s]" }
local BLOCKS = { "@\n@\n@", "@\n@", "## @", "### @", "- @\n- @\n  - @\n  - @\n- @", "> @\n> @\n>\n> - @", "    @\n    @" }

local function sentence()
  local phrases = {}
  for i = 1, pick { 2, 3, 5 } do phrases[i] = pick(MARKUP):format(pick(WORDS) .. " " .. pick(WORDS)) end
  return concat(phrases, " ")
end

local bytes, headings, hash = 0, 0, 0
for number = 1, 10 * (tonumber(arg[1]) or 85) do
  local source = { "---\ntitle: Note " .. number .. "\nsection: " .. pick(WORDS) .. "\n---" }
  for i = 2, 40 do source[i] = pick(BLOCKS):gsub("@", sentence) .. "\n" end
  local html, count = publish(concat(source, "\n"))
  bytes, headings = bytes + #html, headings + count
  for i = 1, #html, 17 do hash = (hash * 33 + html:byte(i)) % 1000000007 end
end
print("bytes", bytes)
print("headings", headings)
print("hash", hash)
