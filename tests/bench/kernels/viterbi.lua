-- A hidden Markov model: the likeliest path by Viterbi's method, and the likelihood of the
-- observations by the forward algorithm.
local Model = {}
Model.__index = Model

local seed = 31337
local function random()
  seed = (seed * 69069 + 1) % 4294967296
  return (seed + 1) / 4294967297
end

local function distribution(n)
  local p, total = {}, 0
  for i = 1, n do
    local r = random()
    p[i] = r * r
    total = total + p[i]
  end
  for i = 1, n do p[i] = p[i] / total end
  return p
end

function Model.new(states, symbols)
  local self = setmetatable({ states = states, start = distribution(states), move = {}, emit = {} }, Model)
  for s = 1, states do self.move[s], self.emit[s] = distribution(states), distribution(symbols) end
  return self
end

function Model:decode(observations)
  local score, came_from = self.start, {}
  for t, symbol in ipairs(observations) do
    local new, back, top = {}, {}, 0
    for to = 1, self.states do
      local best, best_from = -1, nil
      for from = 1, self.states do
        local p = score[from] * self.move[from][to]
        if p > best then best, best_from = p, from end
      end
      new[to], back[to] = best * self.emit[to][symbol], best_from
      top = math.max(top, new[to])
    end
    for s = 1, #new do new[s] = new[s] / top end
    score, came_from[t] = new, back
  end
  local state, path = 1, {}
  while score[state] < 1 do state = state + 1 end
  for t = #observations, 1, -1 do path[t], state = state, came_from[t][state] end
  return path
end

function Model:log_likelihood(observations)
  local alpha, result = self.start, 0
  for _, symbol in ipairs(observations) do
    local new, total = {}, 0
    for from, weight in ipairs(alpha) do
      for to, p in ipairs(self.move[from]) do new[to] = (new[to] or 0) + weight * p end
    end
    for s = 1, self.states do
      new[s] = new[s] * self.emit[s][symbol]
      total = total + new[s]
    end
    for s = 1, self.states do new[s] = new[s] / total end
    alpha, result = new, result + math.log(total)
  end
  return result
end

local model, checksum, likelihood = Model.new(24, 10), 0, 0
for _ = 1, tonumber(arg[1]) or 100 do
  local observations = {}
  for t = 1, 200 do observations[t] = math.ceil(random() * 10) end
  for t, state in ipairs(model:decode(observations)) do checksum = checksum + t * state end
  likelihood = likelihood + model:log_likelihood(observations)
end
print(checksum, ("%.4f"):format(likelihood))
