-- Grammars with every kind of capture, including those that call back into Lua while matching.
local lpeg, re = require "lpeg", require "re"
local P, R, S, V, C, Cg, Cb, Cf, Cs, Ct, Cmt = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.C, lpeg.Cg, lpeg.Cb, lpeg.Cf, lpeg.Cs, lpeg.Ct, lpeg.Cmt

local space = S " \t" ^ 0
local function apply(left, operator, right)
  return operator == "+" and left + right or operator == "-" and left - right or operator == "*" and left * right or left / right
end
local calculator = P {
  "sum",
  sum = Cf(V "product" * Cg(C(S "+-") * space * V "product") ^ 0, apply),
  product = Cf(V "atom" * Cg(C(S "*/") * space * V "atom") ^ 0, apply),
  atom = (R "09" ^ 1 / tonumber + "(" * space * V "sum" * ")") * space,
} * -1
local total = 0
for index = 1, 5000 do total = total + calculator:match(("%d * (2 + 3) - 8 / 4"):format(index)) end
print(total, calculator:match "1 +")

local field = '"' * Cs((P(1) - '"' + P '""' / '"') ^ 0) * '"' + C((1 - S ',\n"') ^ 0)
print(table.concat(Ct(field * ("," * field) ^ 0):match 'a,"b, ""quoted""",,d', "|"))

local equals = P "=" ^ 0
local close = "]" * C(equals) * "]"
local same = Cmt(close * Cb "level", function(_, _, one, other) return one == other end)
print(("[" * Cg(equals, "level") * "[" * C((1 - same) ^ 0) * close / 1):match "[==[a]]b]=]c]==]")

local long = Cs((R "az" ^ 1 / { cat = "dog" } + 1) ^ 0):match(("the cat sat; "):rep(2000))
print(#long, long:sub(1, 12))
print(re.gsub("hello world", "[aeiou]", string.upper), re.match("x=10", "{| {:key: %a :} '=' {:value: %d+ :} |}").value)
print(pcall(P, { V(1) * "a" }))
print(pcall(lpeg.match, P "a" / function() error "from a capture" end, "a"))
print(lpeg.type(calculator), lpeg.match(lpeg.Carg(1) * lpeg.Cp() * lpeg.Cc(nil, true), "", 1, "argument"))
