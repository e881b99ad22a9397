-- A small Prolog: clauses are read from text, terms are unified with a trail, and the search runs
-- on success continuations. Terms are arrays whose first item is the functor.
local function tokenize(text)
  local tokens, at = {}, 1
  while true do
    local _, last, token = text:find("^%s*([%w_]+)", at)
    if not token then _, last, token = text:find("^%s*(:?%p)", at) end
    if not token then return tokens end
    tokens[#tokens + 1], at = token, last + 1
  end
end

local function read_clauses(text)
  local tokens, at, term = tokenize(text), 1, nil
  local function accept(token)
    if tokens[at] ~= token then return false end
    at = at + 1
    return true
  end
  local function list()
    if accept "]" then return "[]" end
    local head = term()
    if accept "|" then return { ".", head, (term()) }, accept "]" end
    accept ","
    return { ".", head, (list()) }
  end
  function term()
    if accept "[" then return (list()) end
    local name = tokens[at]
    at = at + 1
    if name:match("^[%u_]") then return { variable = name == "_" and "_" .. at or name } end
    if not accept "(" then return tonumber(name) or name end
    local compound = { name }
    repeat compound[#compound + 1] = term() until not accept ","
    assert(accept ")", "expected )")
    return compound
  end
  local database = {}
  while tokens[at] do
    local clause = { head = term(), body = {} }
    if accept ":-" then
      repeat table.insert(clause.body, term()) until not accept ","
    end
    assert(accept ".", "expected a full stop")
    local name = clause.head[1]
    database[name] = database[name] or {}
    table.insert(database[name], clause)
  end
  return database
end

local database = read_clauses [=[
  append([], L, L).
  append([H|T], L, [H|R]) :- append(T, L, R).
  reverse([], []).
  reverse([H|T], R) :- reverse(T, S), append(S, [H], R).
  select(X, [X|T], T).
  select(X, [H|T], [H|R]) :- select(X, T, R).
  member(X, L) :- select(X, L, _).
  upto(N, N, [N]).
  upto(I, N, [I|T]) :- less(I, N), sum(I, 1, J), upto(J, N, T).
  colour(C) :- member(C, [red, green, blue, gold]).
  borders(A, B) :- colour(A), colour(B), differ(A, B).
  map([A, B, C, D, E]) :- borders(A, B), borders(A, C), borders(B, C), borders(B, D), borders(C, D),
    borders(D, E), borders(A, E).
  triple([A, B, C]) :- upto(1, 9, L), select(A, L, M), select(B, M, N), less(A, B), member(C, N), sum(A, B, C).
  backwards(R) :- upto(1, 24, L), reverse(L, R).
]=]

local trail, inferences = {}, 0

local function resolve(term)
  while type(term) == "table" and term.binding ~= nil do term = term.binding end
  return term
end

local function is_free(term) return type(term) == "table" and term.variable ~= nil end

local function unify(a, b)
  a, b = resolve(a), resolve(b)
  if a == b then return true end
  if is_free(b) then a, b = b, a end
  if is_free(a) then
    a.binding, trail[#trail + 1] = b, a
    return true
  end
  if type(a) ~= "table" or type(b) ~= "table" or a[1] ~= b[1] or #a ~= #b then return false end
  for i = 2, #a do
    if not unify(a[i], b[i]) then return false end
  end
  return true
end

local function instantiate(term, scope)
  if type(term) ~= "table" then return term end
  local name = term.variable
  if name then
    scope[name] = scope[name] or { variable = name }
    return scope[name]
  end
  local copy = { term[1] }
  for i = 2, #term do copy[i] = instantiate(term[i], scope) end
  return copy
end

local builtins = {
  less = function(a, b) return a < b end,
  differ = function(a, b) return a ~= b end,
  sum = function(a, b, c) return unify(c, a + b) end,
}

local solve

local function solve_body(body, index, scope, succeed)
  if index > #body then return succeed() end
  return solve(instantiate(body[index], scope), function() return solve_body(body, index + 1, scope, succeed) end)
end

function solve(goal, succeed)
  inferences = inferences + 1
  local builtin = builtins[goal[1]]
  if builtin then
    if builtin(resolve(goal[2]), resolve(goal[3]), goal[4]) then succeed() end
    return
  end
  for _, clause in ipairs(database[goal[1]]) do
    local mark, scope = #trail, {}
    if unify(instantiate(clause.head, scope), goal) then solve_body(clause.body, 1, scope, succeed) end
    while #trail > mark do table.remove(trail).binding = nil end
  end
end

local function show(term)
  term = resolve(term)
  if type(term) ~= "table" then return tostring(term) end
  return show(term[2]) .. " " .. show(term[3])
end

local answers, last = 0, {}
for _ = 1, tonumber(arg[1]) or 16 do
  for i, name in ipairs { "map", "triple", "backwards" } do
    local answer = { variable = "Answer" }
    solve({ name, answer }, function() answers, last[i] = answers + 1, show(answer) end)
  end
end
print(inferences, answers, table.concat(last, "; "))
