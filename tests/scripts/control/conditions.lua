-- A condition gives the same answer as a branch and as a value, and stops early.
for bits = 0, 7 do
  local seen = ""
  local function bit(n) seen = seen .. n return bits & n ~= 0 end
  local value = bit(1) and not bit(2) or not (bit(4) or bit(1))
  local branch = false
  if bit(1) and not bit(2) or not (bit(4) or bit(1)) then branch = true end
  print(value, branch, seen)
end
-- expect: true	true	141141
-- expect: true	true	1212
-- expect: true	true	141141
-- expect: false	false	12411241
-- expect: false	false	1414
-- expect: true	true	1212
-- expect: false	false	1414
-- expect: false	false	124124
