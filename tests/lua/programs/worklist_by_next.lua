-- `next` with no key finds an entry that has been cleared and set again, wherever it lies.
local equal = require("check").equal

local set = {}
for i = 1, 200 do set[{}] = i end
local taken, sum, first = 0, 0, nil
while true do
  local key, value = next(set)
  if not key then break end
  first = first or key
  set[key], taken, sum = nil, taken + 1, sum + value
  if taken % 50 == 0 then set[first] = 1000 end
end
equal(taken, 204)
equal(sum, 24100)
