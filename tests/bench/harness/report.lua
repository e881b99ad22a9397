-- Prints one group's table, a row at a time, and then the geometric mean of each ratio.
local Report = {}
Report.__index = Report

-- Each ratio says how many times as fast the first engine is as the second.
local RATIOS = {
  { "ember", "lua5.4" }, { "ember", "luajit" }, { "ember", "no-jit" }, { "no-jit", "lua5.4" },
  { "walker", "lua5.4" }, { "luajit", "lua5.4" }, { "joff", "lua5.4" }, { "ember", "conftest" },
}

local function print_row(name, cells, note)
  local line = ("%-26s"):format(name)
  for _, cell in ipairs(cells) do line = line .. ("%" .. cell.width .. "s"):format(cell.text or "-") end
  print(line .. (note and "  " .. note or ""))
  io.stdout:flush()
end

function Report.start(title, engines)
  local chosen, columns = {}, {}
  for _, engine in ipairs(engines) do
    chosen[engine] = true
    columns[#columns + 1] = { heading = engine, width = 9, engine = engine }
  end
  for _, pair in ipairs(RATIOS) do
    if chosen[pair[1]] and chosen[pair[2]] then
      columns[#columns + 1] = { heading = table.concat(pair, ":"), width = 15, pair = pair, logs = 0, count = 0 }
    end
  end
  local cells = {}
  for i, column in ipairs(columns) do cells[i] = { text = column.heading, width = column.width } end
  print()
  print_row(title, cells, "peak MB")
  return setmetatable({ engines = engines, columns = columns }, Report)
end

-- `results` maps an engine to its { seconds, megabytes }.
function Report:row(name, results, note)
  local cells, memory = {}, {}
  for i, column in ipairs(self.columns) do
    local cell, pair = { width = column.width }, column.pair
    if not pair then
      local result = results[column.engine]
      cell.text = result and (result.seconds < 0.1 and "%.2f" or "%.0f"):format(result.seconds * 1000)
      memory[#memory + 1] = result and result.megabytes and ("%.0f"):format(result.megabytes) or nil
    elseif results[pair[1]] and results[pair[2]] then
      local ratio = results[pair[2]].seconds / results[pair[1]].seconds
      column.logs, column.count = column.logs + math.log(ratio), column.count + 1
      cell.text = ("%.2fx"):format(ratio)
    end
    cells[i] = cell
  end
  print_row(name, cells, table.concat(memory, "/") .. (note and "  " .. note or ""))
end

function Report:finish()
  local cells = {}
  for i, column in ipairs(self.columns) do
    local mean = column.pair and column.count > 0 and ("%.2fx"):format(math.exp(column.logs / column.count))
    cells[i] = { text = mean or "", width = column.width }
  end
  print_row("geometric mean", cells)
end

return Report
