-- Code that runs for the first time fills caches and copies functions. The count must not show them.
local function kilobytes()
  collectgarbage()
  return collectgarbage("count")
end

local before = kilobytes()
for i = 1, 1000 do
  local point = setmetatable({x = i}, {__index = {y = 1}})
  point.z = math.max(point.x, point.y) + #string.sub("text", 2) + select("#", type(point), rawget(point, "x"))
  assert(point.z == i + 5)
end
assert(kilobytes() <= before + 1)
