-- Each operator finds its metamethod on either operand and keeps their order.
local meta = {}
for name in ("add sub mul div mod pow idiv band bor bxor shl shr concat unm bnot"):gmatch("%a+") do
  meta["__" .. name] = function(a, b) return name .. ":" .. type(a):sub(1, 1) .. type(b):sub(1, 1) end
end
local x = setmetatable({}, meta)
print(x + 1, 1 + x, x - 1, 1 - x, x * 2.5, 2 * x, x / x, 1 % x, x ^ 2, "1" // x)
-- expect: add:tn	add:nt	sub:tn	sub:nt	mul:tn	mul:nt	div:tt	mod:nt	pow:tn	idiv:st
print(x & 1, 1.5 | x, x ~ "a", 1 << x, x >> 1, -x, ~x, x .. "a", 1 .. x)
-- expect: band:tn	bor:nt	bxor:ts	shl:nt	shr:tn	unm:tt	bnot:tt	concat:ts	concat:nt
