-- A float remainder is exact, however far apart its operands are. Long division by doubling is the
-- slow way to the same answer.
local function slow_remainder(left, right)
  local multiple = right
  while multiple <= left / 2 do multiple = multiple * 2 end
  while multiple >= right do
    if left >= multiple then left = left - multiple end
    if multiple == right then break end
    multiple = multiple / 2
  end
  return left
end

math.randomseed(1)
local function any_float() return math.ldexp(1 + math.random(), math.random(-1074, 1023)) end
local wrong = 0
for pass = 1, 300 do
  local left, right = any_float(), any_float()
  if pass % 3 == 0 then right = left / (1 + math.random() * 1000) + 5e-324 end
  local expected = slow_remainder(left, right)
  if left % right ~= expected or math.fmod(-left, right) ~= -expected then wrong = wrong + 1 end
end
print(wrong) -- expect: 0
print(math.fmod(-6.0, 2), math.fmod(6.0, -2), 1.7976931348623157e308 % 5e-324) -- expect: -0.0	0.0	0.0
print(2.0 ^ 1000 % 7, -(2.0 ^ 1000) % 7, 5.5 % -2) -- expect: 2.0	5.0	-0.5
