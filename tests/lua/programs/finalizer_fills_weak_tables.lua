-- A finalizer under `collectgarbage()` fills weak tables with old objects, while the heap grows enough for increments.
local old, weak, ballast = {}, {}, {}
for i = 1, 20000 do old[i] = { id = i } end
collectgarbage()

local function grow(fill)
  local list = {}
  for i = 1, 500 do list[i] = { fill, ("x"):rep(2000), {} } end
  ballast[#ballast + 1] = list
end

setmetatable({}, { __gc = function()
  for round = 1, 28 do
    weak[round] = setmetatable({}, { __mode = "v" })
    for id = round * 100 - 99, round * 100 do weak[round][id], old[id] = old[id], false end
    grow(round)
  end
end })
collectgarbage()
for round = 1, 40 do grow(round) end
for _, values in ipairs(weak) do
  for id, value in pairs(values) do require("check").equal(value.id, id) end
end
