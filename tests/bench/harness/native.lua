-- The cases that set ember-lua beside lua5.4: start-up, C modules, and Lua's daily tools.
local shell = require "shell"
local quote = shell.quote

-- A suite of 3,000 specifications for Penlight, in 60 files.
local function write_specifications(folder)
  os.execute("mkdir -p " .. quote(folder))
  local examples = [[
    it("sorts and slices a list $", function()
      local list = List.range(1, 40):map(function(n) return n * $ % 41 end)
      assert.are.same(list:clone():sort():slice(1, 3), list:sorted():slice(1, 3))
    end)
    it("prints and reads a table $", function()
      assert.are.same(record, pretty.read(pretty.write(record)))
    end)
    it("splits a text $", function()
      assert.are.equal("word $", stringx.strip(stringx.split("a, word $ ,b", ",")[2]))
      assert.is_true(stringx.startswith("word $", "word"))
    end)
    it("calls back for each field $", function()
      local visit = spy.new(function() end)
      tablex.foreach(record, visit)
      assert.spy(visit).was_called(3)
      assert.spy(visit).was_called_with(match.is_number(), "id")
    end)
    it("refuses a wrong argument $", function()
      assert.has_error(function() tablex.size($) end)
    end)
]]
  for file = 1, 60 do
    local parts = { 'local List, pretty, stringx, tablex = require "pl.List", require "pl.pretty", require "pl.stringx", require "pl.tablex"\n' }
    for number = 10 * file, 10 * file + 9 do
      parts[#parts + 1] = ([[
  describe("group $", function()
    local record
    before_each(function() record = { id = $, name = "record $", parts = { 1, 2, { deep = true } } } end)
]] .. examples .. "  end)\n"):gsub("%$", number)
    end
    shell.write(("%s/part%02d_spec.lua"):format(folder, file), table.concat(parts))
  end
end

return function(root, tools, scratch)
  local interpreters = { ember = quote(tools .. "/ember-lua"), ["lua5.4"] = "lua5.4" }
  -- Debian installs luacheck for Lua 5.1 only.
  local paths = ("env LUA_PATH=%s LUA_CPATH=%s "):format(
    quote ";;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua", quote(tools .. "/../tests/bench/native/?.so;;"))

  local function case(name, prefix, arguments, prepare)
    local function command(engine)
      return interpreters[engine] and prefix .. interpreters[engine] .. " " .. arguments
    end
    return { name = name, command = command, prepare = prepare }
  end

  local start = case("start-up", "", "-e 'print(1)'")
  start.runs = 100
  local cases = { start }
  for _, path in ipairs(shell.find(root .. "/tests/bench/native", "*.lua")) do
    cases[#cases + 1] = case(path:match "([^/]+)%.lua$", paths, quote(path))
  end
  local specifications = scratch .. "/spec"
  cases[#cases + 1] = case("busted", paths, "/usr/bin/busted --output=TAP " .. quote(specifications),
    function() write_specifications(specifications) end)
  -- It exits with 1 for warnings, which `--only 0` hides after they have been found.
  cases[#cases + 1] = case("luacheck", paths,
    "/usr/bin/luacheck --no-color --no-config /usr/share/lua/5.1/luacheck /usr/share/lua/5.4/pl" ..
    " /usr/share/lua/5.4/busted /usr/share/lua/5.4/luassert /usr/share/lua/5.4/luarocks --only 0")
  return cases
end
