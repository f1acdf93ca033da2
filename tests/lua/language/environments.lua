-- _ENV, and what closures share.
local check = require "check"

check.returns(function()
  local _ENV = { x = 1 }
  y = x + 1
  do
    local _ENV = { x = 10 }
    y = x
  end
  return y, print
end, 2, nil)

local function within(_ENV) return function() total = total + 1 return total end end
check.returns(function()
  local first, second = within { total = 0 }, within { total = 100 }
  return first(), second(), first()
end, 1, 101, 2)

-- Functions share the chunk's variable, and hot code sees it change.
local read, replace = load("return function() return value end, function(new) _ENV = new end", "", "t", { value = 1 })()
local sum = 0
for i = 1, 200 do
  sum = sum + read()
  if i == 100 then replace(setmetatable({}, { __index = function(_, name) return #name end })) end
end
check.equal(sum, 600)
replace(nil)
check.fails("attempt to index a nil value (upvalue '_ENV')", read)

-- Each run of a declaration makes a variable of its own.
check.returns(function()
  local shared, counters = 0, {}
  for i = 1, 3 do
    counters[i] = function() i, shared = i + 10, shared + 1 return i end
  end
  return counters[1](), counters[1](), counters[3](), shared
end, 11, 21, 13, 3)
