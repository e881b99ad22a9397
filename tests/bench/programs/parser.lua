-- Reads a configuration language character by character, parses it by recursive descent, folds
-- its constant expressions and prints it again.
local KEYWORDS = { section = true, let = true, when = true, otherwise = true, yes = true, no = true }
local ESCAPES = { n = "\n", t = "\t", ['"'] = '"', ["\\"] = "\\" }
local PAIRS = { ["=="] = true, ["<="] = true, [">="] = true, ["&&"] = true, ["||"] = true }

local function is_digit(c) return c >= "0" and c <= "9" end
local function is_letter(c) return (c >= "a" and c <= "z") or (c >= "A" and c <= "Z") or c == "_" end

local Scanner = {}
Scanner.__index = Scanner

function Scanner.new(text)
  return setmetatable({ text = text, position = 1, line = 1 }, Scanner)
end

function Scanner:peek() return self.text:sub(self.position, self.position) end

function Scanner:advance()
  local c = self:peek()
  self.position = self.position + 1
  if c == "\n" then self.line = self.line + 1 end
  return c
end

function Scanner:skip_blanks()
  local text = self.text
  while true do
    local byte = string.byte(text, self.position)
    if byte == 32 or byte == 9 then
      self.position = self.position + 1
    elseif byte == 10 then
      self:advance()
    elseif byte == 35 then
      while self:peek() ~= "\n" and self:peek() ~= "" do self:advance() end
    else
      return
    end
  end
end

function Scanner:token(kind, value) return { kind = kind, value = value, line = self.line } end

function Scanner:scan_string()
  local pieces = {}
  self:advance()
  while self:peek() ~= '"' do
    local c = self:advance()
    if c == "" then error("unfinished string on line " .. self.line) end
    pieces[#pieces + 1] = c == "\\" and ESCAPES[self:advance()] or c
  end
  self:advance()
  return self:token("string", table.concat(pieces))
end

function Scanner:next()
  self:skip_blanks()
  local start, c = self.position, self:peek()
  if c == "" then
    return self:token("end")
  elseif is_digit(c) then
    while is_digit(self:peek()) do self:advance() end
    return self:token("number", tonumber(self.text:sub(start, self.position - 1)))
  elseif is_letter(c) then
    repeat
      self:advance()
      c = self:peek()
    until not (is_letter(c) or is_digit(c))
    local word = self.text:sub(start, self.position - 1)
    return KEYWORDS[word] and self:token(word) or self:token("name", word)
  elseif c == '"' then
    return self:scan_string()
  end
  self:advance()
  if PAIRS[c .. self:peek()] then c = c .. self:advance() end
  return self:token(c)
end

local PRECEDENCE = {
  ["||"] = 1, ["&&"] = 2, ["=="] = 3, ["<"] = 3, [">"] = 3, ["<="] = 3, [">="] = 3,
  ["+"] = 4, ["-"] = 4, ["*"] = 5, ["%"] = 5,
}

local function parse(text)
  local scanner = Scanner.new(text)
  local current = scanner:next()
  local expression, block

  local function accept(kind)
    if current.kind ~= kind then return nil end
    local token = current
    current = scanner:next()
    return token
  end

  local function expect(kind)
    return accept(kind) or error(("line %d: expected %s"):format(current.line, kind))
  end

  local function items_until(closer)
    local items = {}
    while not accept(closer) do
      table.insert(items, expression(1))
      accept(",")
    end
    return items
  end

  local function primary()
    local token = accept("number") or accept("string")
    if token then return { type = "literal", value = token.value } end
    if accept("yes") then return { type = "literal", value = true } end
    if accept("no") then return { type = "literal", value = false } end
    if accept("[") then return { type = "list", items = items_until("]") } end
    if accept("(") then
      local inner = expression(1)
      expect(")")
      return inner
    end
    local node = { type = "name", name = expect("name").value }
    while true do
      if accept(".") then
        node = { type = "member", object = node, name = expect("name").value }
      elseif accept("(") then
        node = { type = "call", callee = node, arguments = items_until(")") }
      else
        return node
      end
    end
  end

  function expression(level)
    local left = primary()
    while (PRECEDENCE[current.kind] or 0) >= level do
      local operator = expect(current.kind).kind
      left = { type = "binary", operator = operator, left = left, right = expression(PRECEDENCE[operator] + 1) }
    end
    return left
  end

  local function statement()
    if accept("section") then
      return { type = "section", name = expect("name").value, body = block() }
    elseif accept("when") then
      local node = { type = "when", condition = expression(1), body = block() }
      if accept("otherwise") then node.otherwise = block() end
      return node
    end
    expect("let")
    local name = expect("name").value
    expect("=")
    return { type = "let", name = name, value = expression(1) }
  end

  function block()
    local statements = {}
    expect("{")
    while not accept("}") do statements[#statements + 1] = statement() end
    return statements
  end

  return block()
end

local function fold(node)
  for key, child in pairs(node) do
    if type(child) == "table" then node[key] = fold(child) end
  end
  if node.type ~= "binary" then return node end
  local a, b = node.left.value, node.right.value
  if type(a) ~= "number" or type(b) ~= "number" then return node end
  if node.operator == "+" then return { type = "literal", value = a + b } end
  if node.operator == "*" then return { type = "literal", value = a * b } end
  return node
end

local printers = {}

local function show(node, indent) return printers[node.type](node, indent) end

local function show_all(nodes, separator, indent)
  local texts = {}
  for i, node in ipairs(nodes) do texts[i] = show(node, indent) end
  return table.concat(texts, separator)
end

local function show_block(statements, indent)
  return "{\n" .. show_all(statements, "\n", indent .. "  ") .. "\n" .. indent .. "}"
end

function printers.literal(node)
  local value = node.value
  if type(value) == "string" then return '"' .. value:gsub('["\\]', "\\%0") .. '"' end
  if type(value) == "boolean" then return value and "yes" or "no" end
  return tostring(value)
end

function printers.name(node) return node.name end
function printers.list(node) return "[" .. show_all(node.items, ", ") .. "]" end
function printers.member(node) return show(node.object) .. "." .. node.name end
function printers.call(node) return show(node.callee) .. "(" .. show_all(node.arguments, ", ") .. ")" end
function printers.let(node, indent) return indent .. "let " .. node.name .. " = " .. show(node.value) end

function printers.binary(node)
  return "(" .. show(node.left) .. " " .. node.operator .. " " .. show(node.right) .. ")"
end

function printers.section(node, indent)
  return indent .. "section " .. node.name .. " " .. show_block(node.body, indent)
end

function printers.when(node, indent)
  local text = indent .. "when " .. show(node.condition) .. " " .. show_block(node.body, indent)
  if node.otherwise then text = text .. " otherwise " .. show_block(node.otherwise, indent) end
  return text
end

local SERVICE = [[
  # Settings for service number @, as its owners wrote them.
  section service_@ {
    let title = "the \"@th\" service\tof many"
    let memory = 64 * 1024 + @ * 16
    let ports = [8000 + @, 9000, base.port + 1]
    when cluster.size(region, "eu") >= @ % 7 && enabled || debug == yes {
      let replicas = max(2, load.peak * 3 - @)
      section probe { let path = "/health/@" let strict = no }
    } otherwise {
      let replicas = (1 + 2) * fallback
    }
  }
]]

local services = {}
for i = 1, 100 do services[i] = SERVICE:gsub("@", i) end
local source = "{\n" .. table.concat(services) .. "}"

local bytes = 0
for _ = 1, tonumber(arg[1]) or 22 do
  local printed = show_block(fold(parse(source)), "")
  assert(show_block(parse(printed), "") == printed)
  bytes = bytes + #printed
end
print(#source, bytes)
