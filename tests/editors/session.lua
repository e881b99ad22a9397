-- What a user does in Neovim. It prints what they would see.
-- luacheck: globals vim
local function say(...) io.stdout:write(table.concat({ ... }, " "), "\n") end
local function await(condition) assert(vim.wait(20000, condition), "no answer") end
local function ask(method, extra)
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  return select(2, next(vim.lsp.buf_request_sync(0, method, parameters, 20000))).result
end
local function go_to(text)
  vim.api.nvim_win_set_cursor(0, { 2, vim.fn.getline(2):find(text, 1, true) - 1 })
end
local function list(title, items, word)
  local words = vim.tbl_map(word, items)
  table.sort(words)
  say(title, table.concat(words, " "))
end

await(function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
say(vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col), found.message:match("[^\n]*"))

go_to("!=")
vim.ui.select = function(items, _, choose) choose(items[1]) end
vim.lsp.buf.code_action()
await(function() return #vim.diagnostic.get(0) == 0 end)
say(vim.fn.getline(2))

go_to("greet")
say(ask("textDocument/hover").contents.value:match("^```lua\n(.*)\n```\n(.*)"))
go_to("s) end")
local help = ask("textDocument/signatureHelp")
say(help.signatures[1].label, help.activeParameter)

vim.fn.append(2, "require('hello').")
list("completions:", ask("textDocument/completion", { position = { line = 2, character = 17 } }),
  function(item) return item.label end)
vim.cmd("3delete")

local function name_of(symbol) return symbol.name end
list("symbols:", ask("textDocument/documentSymbol"), name_of)
list("workspace:", ask("workspace/symbol", { query = "grt" }), name_of)
go_to("greet")
list("references:", ask("textDocument/references", { context = { includeDeclaration = true } }),
  function(place) return place.uri:match("[^/]*$") .. ":" .. place.range.start.line + 1 end)

vim.o.hidden = true
vim.lsp.buf.definition()
await(function() return vim.fn.expand("%:t") == "hello.lua" end)
say("definition:", vim.fn.expand("%:t"), vim.fn.expand("<cword>"))

await(function() return vim.lsp.buf_is_attached(0, 1) end)
vim.lsp.buf.rename("welcome")
await(function() return vim.fn.getline(3):find("welcome") ~= nil end)
vim.cmd("silent wall")
