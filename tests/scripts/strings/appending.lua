-- Appending to a string changes no string that was made from it earlier.
local base = ("-"):rep(300)
local text, versions = base, {}
for i = 1, 5 do
  text = text .. i
  versions[i] = text
end
local fork, other = versions[2] .. "x", versions[2] .. "y"
local doubled = text .. text
print(#base, versions[2]:sub(-3), fork:sub(-3), other:sub(-3), text:sub(-6), #doubled)
-- expect: 300	-12	12x	12y	-12345	610
print(versions[3] < versions[4], versions[3]:find("4"), versions[3]:match("%d+$"), ({ [base .. "12"] = true })[versions[2]])
-- expect: true	nil	123	true
local digits = (" "):rep(300) .. "1"
local longer = digits .. "2"
print(tonumber(digits), digits + 0, tonumber(longer), #("%s"):format(digits), load("return" .. digits)())
-- expect: 1	1	12	301	1
