-- Sound: each voice is a chain of closures, an oscillator, a filter and an echo, pulled sample by sample.
local RATE = 44100

local function oscillator(frequency, wave)
  local phase = 0
  return function()
    phase = (phase + frequency / RATE) % 1
    return wave(phase)
  end
end

local function low_pass(source, cutoff)
  local k = math.tan(math.pi * cutoff / RATE)
  local scale = 1 / (1 + k * math.sqrt(2) + k * k)
  local b, a1, a2, first, second = k * k * scale, 2 * (k * k - 1) * scale, (1 - k * math.sqrt(2) + k * k) * scale, 0, 0
  return function()
    local input = source()
    local output = b * input + first
    first, second = 2 * b * input - a1 * output + second, b * input - a2 * output
    return output
  end
end

local function echo(source, length)
  local line, at = {}, 0
  for i = 1, length do line[i] = 0 end
  return function()
    at = at % length + 1
    line[at] = source() + 0.4 * line[at]
    return line[at]
  end
end

local waves = {
  function(phase) return math.sin(2 * math.pi * phase) end,
  function(phase) return 2 * phase - 1 end,
  function(phase) return 4 * math.abs(phase - 0.5) - 1 end,
}
local voices, power = {}, 0
for i = 1, 6 do voices[i] = echo(low_pass(oscillator(110 * i + 7, waves[i % 3 + 1]), 500 * i), 97 * i) end
local samples = 200 * (tonumber(arg[1]) or 2000)
for _ = 1, samples do
  local mix = 0
  for i = 1, #voices do mix = mix + voices[i]() end
  power = power + mix * mix
end
print(("%.5f"):format(power / samples))
