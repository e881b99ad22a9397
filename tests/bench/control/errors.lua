-- Protected calls that mostly succeed, and errors of each kind: messages, objects, faults that the
-- runtime raises, errors thrown again, and errors that pass a handler.
local function check_age(age)
  if age % 10 == 0 then error("age is suspiciously round") end
  if age % 17 == 0 then error({ code = age % 5 }) end
  return age
end

local function descend(depth, record)
  if depth == 0 then return record.inner.value end
  return descend(depth - 1, record) + 1
end

local function with_cleanup(log, action, ...)
  local ok, result = pcall(action, ...)
  log.cleanups = log.cleanups + 1
  if not ok then error(result, 0) end
  return result
end

local function describe(problem)
  return type(problem) == "table" and problem.code or 1
end

local log, total = { cleanups = 0 }, 0
local whole, broken = { inner = { value = 1 } }, {}
for i = 1, 10000 * (tonumber(arg[1]) or 150) do
  local ok, result = pcall(check_age, i)
  total = total + (ok and result or describe(result))
  ok, result = pcall(descend, 4, i % 8 == 0 and broken or whole)
  total = total + (ok and result or 0)
  total = total + select(2, xpcall(with_cleanup, describe, log, check_age, i + 1))
end
print(total, log.cleanups)
