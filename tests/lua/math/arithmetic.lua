-- The functions that tell integers from floats.
local check = require "check"
local returns, fails = check.returns, check.fails
local min, max, huge = math.mininteger, math.maxinteger, math.huge

returns(function() return math.abs(-3), math.abs(-2.5), math.abs(min), math.abs("-1") end, 3, 2.5, min, 1.0)
returns(function() return math.floor(-2.5), math.floor(max), math.floor(1e100), math.floor("3.7") end, -3, max, 1e100, 3)
returns(function() return math.ceil(-2.5), math.ceil(2 ^ 63), math.ceil(-huge) end, -2, 2 ^ 63, -huge)
returns(function() return math.fmod(-7, 2), math.fmod(7, -2.0), math.fmod(min, -1), math.fmod(1, 0.0) end, -1, 1.0, 0, 0 / 0)
returns(function() return math.modf(-2.5) end, -2, -0.5)
returns(function() return math.modf(5) end, 5, 0.0)
returns(function() return math.modf(huge) end, huge, 0.0)
returns(function() return math.tointeger(3.0), math.tointeger(3.5), math.tointeger("8"), math.tointeger {} end, 3, nil, 8, nil)
returns(function() return math.type(1), math.type(1.0), math.type("1") end, "integer", "float", nil)
returns(function() return math.ult(1, -1), math.ult(-1, 1) end, true, false)
returns(function() return math.max(1, 2.5, 2), math.min(1, 1.0), math.max(max, 2 ^ 63), math.min(4) end, 2.5, 1, 2 ^ 63, 4)
returns(function() return math.max(("hello world"):byte(1, -1)), math.min("b", "a") end, 119, "a")

fails("#1 to 'math.floor' (number expected, got table)", math.floor, {})
fails("#2 to 'math.fmod' (zero)", math.fmod, 1, 0)
fails("#1 to 'math.max' (value expected)", math.max)
fails("#1 to 'math.type' (value expected)", math.type)
fails("attempt to compare number with string", math.max, 1, "2")
fails("number has no integer representation", math.ult, 0.5, 1)
