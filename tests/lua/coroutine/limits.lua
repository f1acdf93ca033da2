local check = require "check"
local wrap, yield = coroutine.wrap, coroutine.yield

-- More are suspended at once than a process may have mappings.
do
  local waiting, sum = {}, 0
  local function body(number) yield() return number end
  for i = 1, 70000 do
    waiting[i] = wrap(body)
    waiting[i](i)
  end
  for i = 1, #waiting do sum = sum + waiting[i]() end
  check.equal(sum, 70000 * 70001 // 2)
end

local function descend(depth)
  if depth == 0 then return yield "bottom" end
  return 1 + descend(depth - 1)
end
local deep = wrap(descend)
check.equal(deep(150000), "bottom")
check.equal(deep(0), 150000)

local function nest() return wrap(nest)() end
check.fails("C stack overflow", nest)

-- An abandoned coroutine frees what it holds, and closes nothing.
local held, is_closed = setmetatable({}, { __mode = "k" }), false
for _ = 1, 100 do
  wrap(function()
    local object <close> = setmetatable({}, { __close = function() is_closed = true end })
    held[object] = true
    yield()
  end)()
end
collectgarbage()
check.equal(next(held), nil)
check.equal(is_closed, false)
