-- create, resume, yield, status, running and isyieldable.
local check = require "check"
local create, resume, yield, status = coroutine.create, coroutine.resume, coroutine.yield, coroutine.status

-- Lists of every length cross in both directions.
for _, count in ipairs { 0, 1, 2, 3, 6, 7, 300 } do
  local values = {}
  for i = 1, count do values[i] = i end
  local echo = create(function(...)
    local function again(...) return again(yield(...)) end
    return again(...)
  end)
  check.returns(function() return resume(echo, table.unpack(values)) end, true, table.unpack(values))
  check.returns(function() return resume(create(function(...) return ... end), table.unpack(values)) end,
    true, table.unpack(values))
end
check.returns(function() return resume(create(yield), nil, false, nil) end, true, nil, false, nil)

-- Each status.
check.returns(function()
  local outer, inside, below
  outer = create(function()
    inside = status(outer)
    below = coroutine.wrap(status)(outer)
    yield()
  end)
  local fresh = status(outer)
  resume(outer)
  local waiting = status(outer)
  resume(outer)
  return fresh, inside, below, waiting, status(outer)
end, "suspended", "running", "normal", "suspended", "dead")

local main = coroutine.running()
check.returns(coroutine.running, main, true)
check.returns(function()
  local thread = create(coroutine.running)
  local _, running, is_main = resume(thread)
  return running == thread, is_main
end, true, false)

check.returns(coroutine.isyieldable, false)
check.returns(function() return coroutine.isyieldable(main), coroutine.isyieldable(create(print)) end, false, true)
check.returns(function() return resume(create(pcall), coroutine.isyieldable) end, true, true, true)
check.returns(function()
  return resume(create(string.gsub), "a", ".", function() return tostring(coroutine.isyieldable()) end)
end, true, "false", 1)

-- Errors.
local object = {}
check.returns(function() return resume(create(error), object) end, false, object)
check.returns(function() return resume(create(error)) end, false, nil)
check.returns(function() return resume(main) end, false, "cannot resume non-suspended coroutine")
for _, ending in ipairs { error, type } do
  local thread = create(ending)
  resume(thread, 1)
  check.returns(function() return status(thread), resume(thread) end, "dead", false, "cannot resume dead coroutine")
end
check.returns(function() return resume(create(table.sort), { 1, 2, 3 }, yield) end,
  false, "attempt to yield across a C-call boundary")
check.fails("attempt to yield from outside a coroutine", yield)
check.fails("bad argument #1 to 'coroutine.create' (function expected, got table)", create, {})
check.fails("bad argument #1 to 'coroutine.resume' (thread expected, got no value)", resume)
check.fails("bad argument #1 to 'coroutine.status' (thread expected, got number)", status, 1)
check.fails("bad argument #1 to 'coroutine.isyieldable' (thread expected, got nil)", coroutine.isyieldable, nil)

-- A yield passes pcall, metamethods and iterators.
local yielding = setmetatable({}, {})
for _, event in ipairs { "index", "add", "lt", "concat", "len", "call", "close" } do
  getmetatable(yielding)["__" .. event] = function() return yield(event) end
end
check.returns(function()
  local thread, events = create(function()
    local _ <close> = yielding
    local _ = { yielding.x, yielding + 1, yielding < 1, yielding .. "", #yielding, pcall(yielding) }
    for _ in yield, "for" do end
  end), {}
  repeat events[#events + 1] = select(2, resume(thread)) until status(thread) == "dead"
  return table.concat(events, " ")
end, "index add lt concat len call for close")
