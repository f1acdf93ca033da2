-- What the rows work on. It is the same under every engine.

local inputs, seed = { path = os.tmpname() }, 1
local SYLLABLES = { "ka", "lo", "mi", "ren", "tu", "sha", "vor", "ex", "quin", "da", "pel", "Zy" }
local GAPS = { " ", " ", " ", " ", ", ", "=12 ", ".\n", " (a) " }

local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit + 1
end

-- So many integers, in no order.
function inputs.list(count)
  local list = {}
  seed = 1
  for index = 1, count do list[index] = random(1000000) end
  return list
end

function inputs.words(count)
  local words = {}
  seed = 1
  for index = 1, count do
    words[index] = ""
    for _ = 0, random(3) do words[index] = words[index] .. SYLLABLES[random(#SYLLABLES)] end
  end
  return words
end

-- So many bytes of words, numbers and punctuation.
function inputs.text(length)
  local words = inputs.words(math.ceil(length / 4))
  for index, word in ipairs(words) do words[index] = word .. GAPS[random(#GAPS)] end
  return table.concat(words):sub(1, length)
end

return inputs
