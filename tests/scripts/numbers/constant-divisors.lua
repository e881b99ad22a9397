-- Dividing by a constant gives what dividing by a variable does.
local function by(a, b) return a // b, a % b end
for _, n in ipairs { 0, 9, -9, 16, -16, math.maxinteger, math.mininteger } do
  print(n // 1, n % 1, n // 8, n % 8, n // 7, n % 7, n // -4, n % -4, by(n, 7))
end
-- expect: 0	0	0	0	0	0	0	0	0	0
-- expect: 9	0	1	1	1	2	-3	-3	1	2
-- expect: -9	0	-2	7	-2	5	2	-1	-2	5
-- expect: 16	0	2	0	2	2	-4	0	2	2
-- expect: -16	0	-2	0	-3	5	4	0	-3	5
-- expect: 9223372036854775807	0	1152921504606846975	7	1317624576693539401	0	-2305843009213693952	-1	1317624576693539401	0
-- expect: -9223372036854775808	0	-1152921504606846976	0	-1317624576693539402	6	2305843009213693952	0	-1317624576693539402	6
