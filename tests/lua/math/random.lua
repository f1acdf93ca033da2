-- A seed gives the reference's numbers.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

returns(function()
  math.randomseed(42)
  return math.random(0), math.random(100), math.random(5, 1000), math.random()
end, -1276290044721465627, 50, 336, 0x1.965157f81204bp-1)
returns(function() return math.randomseed(3.0, "4") end, 3, 4)
returns(function() return math.random(7, 7), math.type(math.random(math.mininteger, math.maxinteger)) end, 7, "integer")

local first, second = math.randomseed()
local drawn = math.random(0)
math.randomseed(first, second)
equal(math.random(0), drawn)

fails("#1 to 'math.random' (interval is empty)", math.random, -1)
fails("#1 to 'math.random' (interval is empty)", math.random, 2, 1)
fails("wrong number of arguments", math.random, 1, 2, 3)
fails("number has no integer representation", math.randomseed, 0.5)
