-- Nesting of a hundred is fine; a hundred thousand is refused, not a crash.
for _, form in ipairs { { "return ", "(", "1", ")" }, { "return ", "{", "", "}" }, { "", "do ", "", " end" },
  { "return ", "- ", "1", "" }, { "", "return function() ", "", " end" } } do
  local function nested(depth) return form[1] .. form[2]:rep(depth) .. form[3] .. form[4]:rep(depth) end
  print(load(nested(90)) ~= nil, load(nested(100000)) ~= nil)
end
-- expect: true	false
-- expect: true	false
-- expect: true	false
-- expect: true	false
-- expect: true	false
