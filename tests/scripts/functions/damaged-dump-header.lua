-- No byte of a dump's header can change unnoticed, its format version included.
local dump, refused = string.dump(function() return 1 end), 0
for place = 1, 6 do
  local damaged = dump:sub(1, place - 1) .. string.char(dump:byte(place) + 1) .. dump:sub(place + 1)
  if not load(damaged) then refused = refused + 1 end
end
print(refused) -- expect: 6
