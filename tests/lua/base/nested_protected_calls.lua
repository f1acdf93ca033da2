-- Protected calls nest only so deep, so a recursion that catches and raises again ends soon.
local check = require "check"

local depth = 0
local function descend()
  depth = depth + 1
  return assert(pcall(descend))
end
check.fails("C stack overflow", descend)
assert(depth > 150 and depth < 6 * 250)
check.equal(select(2, xpcall(descend, descend)), "error in error handling")

-- A coroutine that waits under many takes nothing from the others.
local function nest(levels, last)
  if levels == 0 then return last() end
  return assert(pcall(nest, levels - 1, last))
end
for _ = 1, 3 do coroutine.wrap(nest)(150, coroutine.yield) end
assert(nest(150, os.clock))
