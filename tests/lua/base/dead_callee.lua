-- A call site outlives the functions of other chunks that it has called, and new ones come to lie where those were.
local check = require "check"

local function call(f) return (f()) end
local before
for round = 1, 24 do
  local f = load(("local _ = '%s' return %d"):format(("x"):rep(1e5), round))
  for _ = 1, 50 do check.equal(call(f), round) end
  f = nil
  collectgarbage()
  for _ = 1, 50 do check.equal(call(math.random) < 1, true) end
  before = before or collectgarbage "count"
end
assert(collectgarbage "count" < before + 50)
