local check = require "check"
local create, resume, yield, close = coroutine.create, coroutine.resume, coroutine.yield, coroutine.close

local function closing(method) return setmetatable({}, { __close = method }) end

local function started(body)
  local thread = create(body)
  resume(thread)
  return thread
end

check.returns(function()
  local thread = create(print)
  return close(thread), coroutine.status(thread), close(thread)
end, true, "dead", true)

-- Variables are closed from the innermost out, and no pcall or handler sees it.
check.returns(function()
  local log = {}
  local function note(name) return closing(function(_, error) log[#log + 1] = name .. tostring(error) end) end
  local thread = started(function()
    local _ <close> = note "outer:"
    xpcall(function()
      local _ <close> = note "inner:"
      yield()
    end, function() log[#log + 1] = "handled" end)
    log[#log + 1] = "caught"
  end)
  return close(thread), table.concat(log, " ")
end, true, "inner:nil outer:nil")

-- A failed coroutine keeps its variables and its error until it is closed.
check.returns(function()
  local seen
  local thread = started(function()
    local _ <close> = closing(function(_, error) seen = error end)
    error(7)
  end)
  local before = seen
  local is_clean, error = close(thread)
  return before, seen, is_clean, error, close(thread)
end, nil, 7, false, 7, true)

check.returns(function()
  return close(started(function()
    local _ <close> = closing(function(_, first) error(first + 1) end)
    pcall(function()
      local _ <close> = closing(function() error(1) end)
      yield()
    end)
  end))
end, false, 2)

check.returns(function()
  return close(started(function()
    local _ <close> = closing(yield)
    yield()
  end))
end, false, "attempt to yield across a C-call boundary")

check.fails("cannot close a running coroutine", close, coroutine.running())
check.fails("cannot close a normal coroutine", function() coroutine.wrap(close)((coroutine.running())) end)
check.fails("bad argument #1 to 'coroutine.close' (thread expected, got table)", close, {})
