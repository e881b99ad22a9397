-- Binary operators group as the manual's table says.
local one, two, three = 1, 2, 3
print(one + two * three, one - two - three, 64 / two / two, 7 // two * two, 7 % three * two)
-- expect: 7	-4	16.0	6	2
print(one .. two + three, one .. two .. three == "123", one < two == true)
-- expect: 15	true	true
print(one | two ~ three & two, one << two + one, one << two << one, 8 >> one & three)
-- expect: 1	8	8	0
print(-two ^ two, - -two, ~one + one, not one == two, not nil and one or two, #"ab" * two)
-- expect: -4.0	2	-1	false	1	4
print(one or two and nil, nil and one or two, one == one ~= false, two ^ -one ^ two)
-- expect: 1	2	true	0.5
