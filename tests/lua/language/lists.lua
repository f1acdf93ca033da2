-- Varargs, multiple results and multiple assignment.
local check = require "check"

local function all(...) return ... end
local function count(...) return select("#", ...) end

check.returns(function() return all() end)
check.returns(function() return all(nil, nil) end, nil, nil)
check.returns(function() return all(1, 2), all(), (all(3, 4)), all(5, 6) end, 1, nil, 3, 5, 6)
check.returns(function() return #{ all(1, 2), all(1, 2) }, #{ all(1, 2), key = 1 }, count((all())) end, 3, 1, 1)

local function named(a, b, ...)
  local c, d = ...
  return b, a, d, c, count(...)
end
check.returns(function() return named(1) end, nil, 1, nil, nil, 0)
check.returns(function() return named(1, 2, 3, 4, 5) end, 2, 1, 4, 3, 3)

-- The lists grow past whatever a frame has room for.
local function grow(length, ...)
  if length == 0 then return ... end
  return grow(length - 1, length, ...)
end
for _, length in ipairs { 1, 5, 6, 7, 8, 255, 256, 600 } do
  check.returns(function() return count(0, grow(length)), select(-1, grow(length)), #{ grow(length) } end,
    length + 1, length, length)
end

check.returns(function()
  local a, b, c = 1, 2, 3
  a, b, c = c, a, b
  local d, e = a, b, error and c
  local f, g = all(1)
  return a, b, c, d, e, f, g
end, 3, 1, 2, 3, 1, 1, nil)
check.returns(function()
  local list, i = {}, 1
  local kept = list
  i, list[i], list = 2, "stored", nil
  return kept[1], kept[2]
end, "stored", nil)
check.fails("cannot use '...' outside a vararg function", assert, load "return function() return ... end")
