-- Long strings made in different ways are equal, and are the same key.
for _, length in ipairs { 39, 40, 41, 64, 300 } do
  local repeated, joined = ("x"):rep(length), ("x"):rep(length - 7) .. "xxxxxxx"
  local t = { [repeated] = length }
  print(repeated == joined, rawequal(repeated, joined), t[joined], t[(joined .. "y"):sub(1, -2)], t[joined .. "x"])
end
-- expect: true	true	39	39	nil
-- expect: true	true	40	40	nil
-- expect: true	true	41	41	nil
-- expect: true	true	64	64	nil
-- expect: true	true	300	300	nil
