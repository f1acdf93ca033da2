-- An inner loop of `goto`s writes a field that the outer one has read before.
local function total(t, n)
  local sum, i = t.a, 0
  ::outer:: sum = sum + t.a
  ::inner:: i = i + 1
  if i % 3 == 1 then
    t.a = i
    goto inner
  end
  if i < n then goto outer end
  return sum
end

for _ = 1, 30000 do require("check").equal(total({ a = 100 }, 20), 302) end
