-- Fields start as integers and become floats, and a few become integers again much later.
local bodies = {}
for i = 1, 4 do bodies[i] = { x = 0, speed = i } end
for step = 1, 4000 do
  for _, body in ipairs(bodies) do
    body.x = body.x + body.speed
    if step == 2 then body.speed = body.speed / 4 end
    if step == 3990 and body.speed < 0.6 then body.x, body.speed = 0, 1 end
  end
end
print(bodies[1].x, bodies[4].x)
-- expect: 10	4006.0
