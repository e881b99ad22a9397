-- The source of the stored bytecode samples. It uses every opcode and every kind of constant.
local count, missing = 0
local function step(by)
  count = count + by
  return count
end

local function arithmetic(a, b)
  return a - b, a * b, a % b, a ^ b, a / b, a // b, a & b, a | b, a ~ b, a << b, a >> b, -a, ~a
end

local function order(a, b)
  if a == b then return "equal" elseif a < b then return "less" elseif a <= b then return "odd" end
  if a ~= b and (b <= a or missing or b < a) or a > b then return "greater" end
end

local function join(...)
  local text = ""
  for _, value in ipairs({...}) do text = text .. tostring(value) .. " " end
  return text:sub(1, #text - 1)
end

do
  local guard <close> = setmetatable({name = "guard"}, {__close = function() closed = true end})
  for index = 1, 3 do guard[index] = step(index) end
  while guard.name and count < 10 do step(1) end
end

print(join(arithmetic(7, 2)))
print(order(2, 1), count, closed, not missing, count == 10, nil, -0.0, 0x8000000000000000, #"\0\255")
