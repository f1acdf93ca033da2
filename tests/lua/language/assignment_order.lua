-- The manual leaves open when a multiple assignment reads the variables in its targets. This is the reference's order.
local check = require "check"

check.returns(function()
  local first, second = {}, {}
  local t, key = first, 1
  local function switch() t, key = second, 2 return "new" end
  t.x, t[key] = switch(), "other"
  return next(first), second.x, second[2]
end, nil, "new", "other")

check.returns(function()
  local first, second = {}, {}
  local t = first
  local function switch() t = second return "new" end
  (function() t.x, t[1.5] = switch(), "early" end)()
  return second.x, first[1.5]
end, "new", "early")

check.returns(function()
  local first, second = {}, {}
  local t, key = first, 1
  t[key], t.x, t, key = "a", "b", second, 2
  t, key, t[key], t.x = first, 1, "c", "d"
  return first[1], first.x, second[2], second.x
end, "a", "b", "c", "d")
