-- table.sort with a comparator, over records.
local seed = 42
local function random()
  seed = seed * 16807 % 2147483647
  return seed
end

local checksum = 0
for _ = 1, 20 do
  local people = {}
  for i = 1, 50000 do people[i] = {id = i, age = random() % 90, score = random() % 1000} end
  table.sort(people, function(a, b)
    if a.age ~= b.age then return a.age < b.age end
    if a.score ~= b.score then return a.score > b.score end
    return a.id < b.id
  end)
  for i = 1, #people, 1000 do checksum = checksum + people[i].id end
end
print(checksum)
