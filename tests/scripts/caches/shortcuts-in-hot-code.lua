-- Operations that hot code does in its own way, at the edges of where that way holds.
local function sum_over(values, step)
  local results = {}
  for round = 1, 8 do
    for i, value in ipairs(values) do results[i] = step(value, round) end
  end
  return table.concat(results, " ")
end

local reals = { 7.5, 6.0, -6.0, -7.5, 0.0, -0.0, 0.3, 2 ^ 60, 1e300, 5e-324, 2.9999999999999996, 1 / 0 }
for _, divisor in ipairs { 3.0, 0.1, -3.0, 1 / 0 } do
  print(sum_over(reals, function(x) return (("%a"):format(x % divisor):gsub("-nan", "nan")) end))
end

local integers = { 0, 29, 30, -1, -30, (1 << 52) - 1, 1 << 53, (1 << 62) - 1, math.mininteger }
print(sum_over(integers, function(n) return math.floor(n / 10) end))
print(sum_over(integers, function(n) return math.floor(n / 4) end))

local text = "one two three, and four more"
local places = { 1, 5, 9, -4, 0, -100, 26, 28, 29, 100, math.mininteger, math.maxinteger }
print(sum_over(places, function(i)
  local found = 0
  if text:sub(i, 3) == "one" then found = found + 1 end
  if text:sub(i) == "more" then found = found + 2 end
  if text:sub(i, -6) ~= "three, and four" then found = found + 4 end
  if text:sub(i, i + 1) == "e" then found = found + 8 end
  return found
end))
print(sum_over(places, function(i)
  local a, b, c = text:byte(i, i + 2)
  return (a or 0) + (b or 0) + (c or 0)
end))
-- expect: 0x1.8p+0 0x0p+0 -0x0p+0 0x1.8p+0 0x0p+0 -0x0p+0 0x1.3333333333333p-2 0x1p+0 0x0p+0 0x0.0000000000001p-1022 0x1.7ffffffffffffp+1 nan
-- expect: 0x1.999999999997cp-4 0x1.9999999999982p-4 0x1.8p-52 0x1.ep-52 0x0p+0 -0x0p+0 0x1.9999999999998p-4 0x1p-48 0x1.d66e81bc378p-14 0x0.0000000000001p-1022 0x1.999999999996ep-4 nan
-- expect: -0x1.8p+0 0x0p+0 -0x0p+0 -0x1.8p+0 0x0p+0 -0x0p+0 -0x1.599999999999ap+1 -0x1p+1 0x0p+0 -0x1.8p+1 -0x1p-51 nan
-- expect: 0x1.ep+2 0x1.8p+2 inf inf 0x0p+0 -0x0p+0 0x1.3333333333333p-2 0x1p+60 0x1.7e43c8800759cp+996 0x0.0000000000001p-1022 0x1.7ffffffffffffp+1 nan
-- expect: 0 2 3 -1 -3 450359962737049 900719925474099 461168601842738816 -922337203685477632
-- expect: 0 7 7 -1 -8 1125899906842623 2251799813685248 1152921504606846976 -2305843009213693952
-- expect: 5 4 0 6 5 5 4 12 4 4 5 4
-- expect: 322 346 334 334 221 0 326 101 0 0 0 0
