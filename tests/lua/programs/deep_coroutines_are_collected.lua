-- The stack of a coroutine that is dropped while it is deep brings a collection nearer.
local function descend(depth)
  if depth == 0 then return coroutine.yield() or 0 end
  return 1 + descend(depth - 1)
end

local threads, most = setmetatable({}, { __mode = "k" }), 0
for _ = 1, 60 do
  local thread = coroutine.create(descend)
  assert(coroutine.resume(thread, 10000))
  threads[thread] = true
  local count = 0
  for _ in pairs(threads) do count = count + 1 end
  most = math.max(most, count)
end
assert(most < 30, most)
