-- Counts words, and pairs of words, in tables keyed by strings.
local syllables, words = {"ka", "ri", "to", "mu", "sen", "da", "lo", "pe", "vi", "nor", "ash", "en"}, {}
for a = 1, 12 do
  for b = 1, 12 do
    for c = 1, 12 do words[#words + 1] = syllables[a] .. syllables[b] .. syllables[c] end
  end
end

local seed, most = 7, 0
for _ = 1, 40 do
  local counts, followers, previous = {}, {}, "start"
  for _ = 1, 300000 do
    seed = seed * 16807 % 2147483647
    local word = words[seed % #words % (seed % 500 + 50) + 1]
    counts[word] = (counts[word] or 0) + 1
    local after = followers[previous]
    if not after then
      after = {}
      followers[previous] = after
    end
    after[word], previous = true, word
  end
  for _, count in pairs(counts) do most = math.max(most, count) end
end
print(most)
