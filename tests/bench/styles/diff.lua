-- A file's history, kept as patches: each revision is compared with the last by Myers' method,
-- written as a unified diff, and rebuilt by parsing and applying that diff.
local seed = 20417
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local function split_lines(text)
  local lines = {}
  for line in text:gmatch("(.-)\n") do lines[#lines + 1] = line end
  return lines
end

local function join_lines(lines) return table.concat(lines, "\n") .. "\n" end

local function came_from_above(reach, k, depth)
  return k == -depth or (k ~= depth and reach[k - 1] < reach[k + 1])
end

-- For each number of edits, how far along every diagonal that many edits can get.
local function explore(old, new)
  local trace = { [-1] = { [1] = 0 } }
  for depth = 0, #old + #new do
    local before, reach = trace[depth - 1], {}
    trace[depth] = reach
    for k = -depth, depth, 2 do
      local x = came_from_above(before, k, depth) and before[k + 1] or before[k - 1] + 1
      local y = x - k
      while x < #old and y < #new and old[x + 1] == new[y + 1] do x, y = x + 1, y + 1 end
      reach[k] = x
      if x >= #old and y >= #new then return trace, depth end
    end
  end
end

local function diff(old, new)
  local trace, distance = explore(old, new)
  local edits, x, y = {}, #old, #new
  local function step_back(sign, text, dx, dy)
    x, y = x - dx, y - dy
    table.insert(edits, { sign = sign, text = text, old_line = x + 1, new_line = y + 1 })
  end
  for depth = distance, 0, -1 do
    local before, k = trace[depth - 1], x - y
    local inserted = came_from_above(before, k, depth)
    local start = inserted and before[k + 1] or before[k - 1] + 1
    while x > start do step_back(" ", old[x], 1, 1) end
    if depth == 0 then break end
    if inserted then step_back("+", new[y], 0, 1) else step_back("-", old[x], 1, 0) end
  end
  local count = #edits
  for i = 1, math.floor(count / 2) do edits[i], edits[count + 1 - i] = edits[count + 1 - i], edits[i] end
  return edits, distance
end

local function find_hunks(edits, context)
  local hunks, current = {}, nil
  for i, edit in ipairs(edits) do
    if edit.sign ~= " " then
      if not current or i - context > current.last + 1 then
        current = { first = math.max(1, i - context) }
        table.insert(hunks, current)
      end
      current.last = math.min(#edits, i + context)
    end
  end
  return hunks
end

local function unified(edits)
  local out = {}
  for _, hunk in ipairs(find_hunks(edits, 3)) do
    local body, old_count, new_count = {}, 0, 0
    for i = hunk.first, hunk.last do
      local edit = edits[i]
      if edit.sign ~= "+" then old_count = old_count + 1 end
      if edit.sign ~= "-" then new_count = new_count + 1 end
      table.insert(body, edit.sign .. edit.text)
    end
    local top = edits[hunk.first]
    table.insert(out, ("@@ -%d,%d +%d,%d @@\n"):format(top.old_line, old_count, top.new_line, new_count))
    table.insert(out, join_lines(body))
  end
  return table.concat(out)
end

local function apply(patch, old)
  local new, cursor = {}, 1
  local function copy_until(stop)
    while cursor < stop do
      new[#new + 1] = old[cursor]
      cursor = cursor + 1
    end
  end
  for _, line in ipairs(split_lines(patch)) do
    local sign, text = line:sub(1, 1), line:sub(2)
    if sign == "@" then
      copy_until(tonumber(line:match("^@@ %-(%d+)")))
    elseif sign == "+" then
      new[#new + 1] = text
    else
      assert(old[cursor] == text, "patch does not apply")
      if sign == " " then new[#new + 1] = text end
      cursor = cursor + 1
    end
  end
  copy_until(#old + 1)
  return new
end

local NAMES = { "width", "total", "buffer", "index", "owner", "limit", "result", "offset" }
local SHAPES = { "%s = %s + %d;", "if (%s > %s * %d) {", "send(%s, %s, %d);", "}", "", "return %s;" }

local function random_line()
  local shape = SHAPES[random(#SHAPES)]
  return ("  "):rep(random(3) - 1) .. shape:format(NAMES[random(#NAMES)], NAMES[random(#NAMES)], random(64))
end

local function revise(text)
  local lines = split_lines(text)
  for _ = 1, random(24) do
    local at, length, action = random(#lines - 8), random(7), random(3)
    for i = at, at + length - 1 do
      if action == 1 then
        lines[i] = lines[i]:gsub("%a+", NAMES[random(#NAMES)], 1)
      elseif #lines < 500 then
        table.insert(lines, i, random_line())
      else
        table.remove(lines, at)
      end
    end
  end
  return join_lines(lines)
end

local checkout = {}
for i = 1, 500 do checkout[i] = random_line() end

local text, changed, patch_bytes = join_lines(checkout), 0, 0
for _ = 1, 10 * (tonumber(arg[1]) or 95) do
  text = revise(text)
  local edits, distance = diff(checkout, split_lines(text))
  local patch = unified(edits)
  checkout = apply(patch, checkout)
  assert(join_lines(checkout) == text, "the patch lost something")
  changed, patch_bytes = changed + distance, patch_bytes + #patch
end
print("lines changed", changed)
print("patch bytes", patch_bytes)
print("final file", #checkout, #text)
