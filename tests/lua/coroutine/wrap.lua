local check = require "check"
local wrap, yield = coroutine.wrap, coroutine.yield

local function range(last)
  return wrap(function() for i = 1, last do yield(i, -i) end end)
end

-- One call site meets many coroutines.
check.returns(function()
  local sum = 0
  for last = 1, 40 do
    for i, negated in range(last) do sum = sum + 2 * i + negated end
  end
  return sum
end, 11480)
check.returns(function() return wrap(function(...) return select("#", ...), ... end)(nil, 2) end, 2, nil, 2)

-- A string gets the caller's position in front, and any other error stays as it is.
local object = {}
check.returns(function() return pcall(wrap(error), object) end, false, object)
check.returns(function() return pcall(wrap(error), 42) end, false, 42)
check.returns(function() return pcall(load("local f = ... f('text', 0)", "=caller"), wrap(error)) end,
  false, "caller:1: text")
check.returns(function() return xpcall(wrap(error), string.upper, "text") end, false, "TEXT")

-- A failed coroutine is closed, and an error in a closing method replaces the first.
check.returns(function()
  return pcall(wrap(function()
    local _ <close> = setmetatable({}, { __close = function(_, first) error(first + 1) end })
    error(1)
  end))
end, false, 2)

local finished, recursive = wrap(function() end), nil
finished()
check.fails("cannot resume dead coroutine", finished)
check.fails("cannot resume non-suspended coroutine", function()
  recursive = wrap(function() recursive() end)
  recursive()
end)
check.fails("bad argument #1 to 'coroutine.wrap' (function expected, got no value)", wrap)
