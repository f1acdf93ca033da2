-- One call site that passes on lists of several constant lengths.
local equal = require("check").equal

local lists = {[0] = function() end, function() return 1 end, function() return 1, 2 end}
local function count(...) return select("#", ...) end
local function measure(list) return count(list()) + table.pack(list()).n end

for _, length in ipairs {0, 1, 2, 2, 0} do
  for _ = 1, 20 do equal(measure(lists[length]), 2 * length) end
end
