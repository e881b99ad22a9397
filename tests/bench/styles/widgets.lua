-- A declarative user interface: a reducer makes each new state, components describe the screen,
-- a reconciler patches the live widgets by key, and a box layout places them.
local function assign(target, ...)
  for i = 1, select("#", ...) do
    for key, value in pairs((select(i, ...))) do target[key] = value end
  end
  return target
end

local function element(kind, props, children) return { kind = kind, props = props or {}, children = children or {} } end

local theme = { plain = { padding = 1, colour = "grey" }, done = { padding = 1, colour = "green", struck = true } }

local function Button(props)
  return element("box", { padding = 2, onClick = props.onClick }, { element("text", { text = props.label }) })
end

local function Task(props)
  local task = props.task
  return element("box", assign({ direction = "row", gap = 2 }, task.done and theme.done or theme.plain), {
    element(Button, {
      label = task.done and "[x]" or "[ ]",
      onClick = function() props.dispatch { type = "toggle", id = task.id } end,
    }),
    element("text", { text = task.title, grow = 1 }),
    element(Button, { label = "delete", onClick = function() props.dispatch { type = "remove", id = task.id } end }),
  })
end

local function App(props)
  local rows, left = {}, 0
  for _, task in ipairs(props.state.tasks) do
    if not task.done then left = left + 1 end
    if not (task.done and props.state.hideDone) then
      table.insert(rows, element(Task, { key = "task" .. task.id, task = task, dispatch = props.dispatch }))
    end
  end
  return element("box", { gap = 1 }, {
    element("box", { direction = "row" }, {
      element("text", { text = string.format("%d of %d left", left, #props.state.tasks), grow = 1 }),
      element(Button, { label = "filter", onClick = function() props.dispatch { type = "filter" } end }),
    }),
    element("box", nil, rows),
  })
end

local function reducer(state, action)
  if action.type == "filter" then return assign({}, state, { hideDone = not state.hideDone }) end
  local tasks = {}
  for _, task in ipairs(state.tasks) do
    if task.id ~= action.id then
      table.insert(tasks, task)
    elseif action.type == "toggle" then
      table.insert(tasks, assign({}, task, { done = not task.done }))
    end
  end
  if action.type == "add" then table.insert(tasks, { id = action.id, title = action.title, done = false }) end
  return assign({}, state, { tasks = tasks })
end

local stats = { mounted = 0, changed = 0, removed = 0 }

local function reconcile(widget, description)
  while type(description.kind) == "function" do description = description.kind(description.props) end
  if not widget or widget.kind ~= description.kind then
    widget = { kind = description.kind, props = {}, byKey = {} }
    stats.mounted = stats.mounted + 1
  end
  for name, value in pairs(description.props) do
    if type(value) ~= "function" and widget.props[name] ~= value then stats.changed = stats.changed + 1 end
  end
  local old, byKey, children = widget.byKey, {}, {}
  for index, child in ipairs(description.children) do
    local key = child.props.key or index
    children[index] = reconcile(old[key], child)
    byKey[key], old[key] = children[index], nil
  end
  for _ in pairs(old) do stats.removed = stats.removed + 1 end
  widget.props, widget.byKey, widget.children = description.props, byKey, children
  return widget
end

local AXES = {
  row = { main = "width", cross = "height", along = "x" },
  column = { main = "height", cross = "width", along = "y" },
}

local function measure(widget)
  local props = widget.props
  if widget.kind == "text" then
    widget.width, widget.height = #props.text * 6, 10
    return
  end
  local axis, main, cross = AXES[props.direction or "column"], 0, 0
  for _, child in ipairs(widget.children) do
    measure(child)
    main, cross = main + child[axis.main] + (props.gap or 0), math.max(cross, child[axis.cross])
  end
  local padding = 2 * (props.padding or 0)
  widget[axis.main], widget[axis.cross] = main + padding, cross + padding
end

local function arrange(widget)
  local props = widget.props
  local axis, padding, gap = AXES[props.direction or "column"], props.padding or 0, props.gap or 0
  local spare, shares = widget[axis.main] - 2 * padding, 0
  for _, child in ipairs(widget.children) do
    spare, shares = spare - child[axis.main] - gap, shares + (child.props.grow or 0)
  end
  local cursor = { x = widget.x + padding, y = widget.y + padding }
  for _, child in ipairs(widget.children) do
    if child.props.grow then child[axis.main] = child[axis.main] + spare * child.props.grow / shares end
    child.x, child.y, child[axis.cross] = cursor.x, cursor.y, widget[axis.cross] - 2 * padding
    cursor[axis.along] = cursor[axis.along] + child[axis.main] + gap
    arrange(child)
  end
end

local function click(widget, x, y)
  if x < widget.x or y < widget.y or x >= widget.x + widget.width or y >= widget.y + widget.height then return false end
  for _, child in ipairs(widget.children) do
    if click(child, x, y) then return true end
  end
  if widget.props.onClick then widget.props.onClick() end
  return widget.props.onClick ~= nil
end

local state, root, seed, hits = { tasks = {} }, nil, 404, 0
local function dispatch(action) state = reducer(state, action) end

for frame = 1, 20 * (tonumber(arg[1]) or 110) do
  seed = seed * 48271 % 2147483647
  if #state.tasks < 30 then dispatch { type = "add", id = frame, title = ("chore "):rep(seed % 4 + 1) .. frame } end
  root = reconcile(root, element(App, { state = state, dispatch = dispatch }))
  measure(root)
  root.x, root.y, root.width = 0, 0, 400
  arrange(root)
  if click(root, ({ 8, 12, 200, 380 })[seed % 4 + 1], seed % 1009 % root.height) then hits = hits + 1 end
end
print(stats.mounted, stats.changed, stats.removed, hits, root.height)
