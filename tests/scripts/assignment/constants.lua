-- Constants act as ordinary locals, in closures too.
local size <const>, name <const>, nothing <const> = 4, "ember", nil
local half <const> = size / 8
local items <const> = {}
items[size] = name
local function describe() return name:upper(), -half, nothing, items[size], size // 1 | 1 end
print(describe())
-- expect: EMBER	-0.5	nil	ember	5
do local size = "shadow" size = size .. "ed" print(size) end
-- expect: shadowed
