local check = require "check"

-- Either operand's handler gets both, in the order of the source, and only its first result counts.
for event, operator in pairs {
  add = "+", sub = "-", mul = "*", div = "/", idiv = "//", mod = "%", pow = "^", concat = "..",
  band = "&", bor = "|", bxor = "~", shl = "<<", shr = ">>",
} do
  local object = setmetatable({}, { ["__" .. event] = function(a, b) return type(a) .. event .. type(b), 0 end })
  local apply = load("local a, b = ... return a " .. operator .. " b")
  check.returns(function() return apply(object, 1) end, "table" .. event .. "number")
  check.returns(function() return apply(1.5, object) end, "number" .. event .. "table")
  check.returns(function() return apply("text", object) end, "string" .. event .. "table")
end
for event, operator in pairs { unm = "-", bnot = "~", len = "#" } do
  local object = setmetatable({}, { ["__" .. event] = function(a, b) return rawequal(a, b) and event end })
  local apply = load("return " .. operator .. " ...")
  check.returns(function() return apply(object) end, event)
end

-- Comparisons give booleans.
local Ordered = {
  __eq = function(a, b) return a.rank == b.rank and 0 or nil end,
  __lt = function(a, b) return a.rank < b.rank and "yes" end,
}
local low, twin, high = setmetatable({ rank = 1 }, Ordered), { rank = 1 }, setmetatable({ rank = 2 }, Ordered)
check.returns(function() return low == twin, twin == low, low ~= high, low == 1 end, true, true, true, false)
check.returns(function() return low < high, low > high, twin < high end, true, false, true)
Ordered.__le = function(a, b) return a.rank <= b.rank or nil end
check.returns(function() return low <= twin, low >= high end, true, false)

-- Concatenation goes from the right, and joins what it can first.
local wrapper = setmetatable({}, { __concat = function(a, b)
  return "(" .. (type(a) == "table" and "t" or a) .. (type(b) == "table" and "t" or b) .. ")"
end })
check.returns(function() return "a" .. "b" .. wrapper .. "c" .. 1 end, "ab(tc1)")

-- Indexing follows tables and functions, for absent keys only.
local log = {}
local base = setmetatable({ inherited = 1 }, { __index = function(_, key) return key, 0 end, __newindex = log })
local derived = setmetatable({ own = false }, { __index = base, __newindex = base })
check.returns(function() return derived.own, derived.inherited, derived.other, derived[5] end, false, 1, "other", 5)
check.returns(function()
  derived.own, derived.inherited, derived.fresh, derived[1] = 2, 3, 4, 5
  return rawget(derived, "own"), rawget(base, "inherited"), log.fresh, log[1], rawget(derived, "fresh")
end, 2, 3, 4, 5, nil)
local cycle = {}
setmetatable(cycle, { __index = cycle, __newindex = cycle })
check.fails("'__index' chain too long; possible loop", function() return cycle.key end)
check.fails("'__newindex' chain too long; possible loop", function() cycle.key = 1 end)

-- A callable object may be another's handler.
local inner = setmetatable({}, { __call = function(...) return ... end })
local outer = setmetatable({}, { __call = inner, __add = inner })
check.returns(function() return outer(1, nil) end, inner, outer, 1, nil)
check.returns(function() return (outer(1)), outer + 1 end, inner, inner)

check.equal(tostring(setmetatable({}, { __tostring = function() return "shown" end })), "shown")
check.equal(tostring(setmetatable({}, { __name = "Named" })):match "^%a+", "Named")
check.returns(function() return pairs(setmetatable({}, { __pairs = function() return 1, 2, 3 end })) end, 1, 2, 3)
check.fails("cannot change a protected metatable", setmetatable, setmetatable({}, { __metatable = false }), {})
