-- Comments of every form end where they should.
print(1) --[[ inline ]] print(2)
-- expect: 1
-- expect: 2
--[==[ a long one ]] still inside
print("never") ]==] print(3)
-- expect: 3
--[ not long
print(4)
-- expect: 4
---[[ switched on by a third dash
print(5)
-- expect: 5
--]]
print(6 --[[x]] + --[=[y]=] 1)
-- expect: 7
