-- A signal is cleaned: Daubechies' wavelet transform, a soft threshold, and the inverse transform.
local ROOT3, SCALE = math.sqrt(3), 4 * math.sqrt(2)
local h0, h1, h2, h3 = (1 + ROOT3) / SCALE, (3 + ROOT3) / SCALE, (3 - ROOT3) / SCALE, (1 - ROOT3) / SCALE

local function forward(signal, work, half)
  local n = 2 * half
  for i = 1, half do
    local a, b = signal[2 * i - 1], signal[2 * i]
    local c, d = signal[2 * i % n + 1], signal[2 * i % n + 2]
    work[i] = h0 * a + h1 * b + h2 * c + h3 * d
    work[half + i] = h3 * a - h2 * b + h1 * c - h0 * d
  end
  for i = 1, n do signal[i] = work[i] end
end

local function inverse(signal, work, half)
  local before = half
  for i = 1, half do
    local a, b, c, d = signal[before], signal[half + before], signal[i], signal[half + i]
    work[2 * i - 1] = h2 * a + h1 * b + h0 * c + h3 * d
    work[2 * i] = h3 * a - h0 * b + h1 * c - h2 * d
    before = i
  end
  for i = 1, 2 * half do signal[i] = work[i] end
end

local rounds = tonumber(arg[1]) or 200
local halves = { 2 }
while #halves < math.min(12, 6 + rounds) do halves[#halves + 1] = 2 * halves[#halves] end
local n, state, residue = 2 * halves[#halves], 7, 0
local signal, work = {}, {}
for round = 1, rounds do
  for i = 1, n do
    state = state * 16807 % 2147483647
    signal[i] = i * round % 500 / 500 + (state / 2147483647 - 0.5) / 5
  end
  for level = #halves, 1, -1 do forward(signal, work, halves[level]) end
  for i = 5, n do
    local x = signal[i]
    if x > 0.1 then signal[i] = x - 0.1 elseif x < -0.1 then signal[i] = x + 0.1 else signal[i] = 0 end
  end
  for level = 1, #halves do inverse(signal, work, halves[level]) end
  for i = 1, n do residue = residue + (signal[i] - i * round % 500 / 500) ^ 2 end
end
print(("%.4f"):format(residue))
