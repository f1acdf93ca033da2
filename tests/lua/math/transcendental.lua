-- The functions of floats.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails
local pi, huge = math.pi, math.huge

returns(function() return math.sin(pi / 2), math.cos(0), math.tan(0), math.exp(0), math.sqrt("16") end, 1.0, 1.0, 0.0, 1.0, 4.0)
returns(function() return math.asin(1), math.acos(-1), math.atan(1), math.atan(0, -1) end, pi / 2, pi, pi / 4, pi)
returns(function() return math.log(1), math.log(2 ^ 29, 2), math.log(1000, 10), math.log(9, 3) end, 0.0, 29.0, 3.0, 2.0)
returns(function() return math.deg(pi), math.rad(180), math.sqrt(-1), math.log(0) end, 180.0, pi, 0 / 0, -huge)
returns(function() return math.sinh(0), math.cosh(0), math.tanh(huge), math.log10(100) end, 0.0, 1.0, 1.0, 2.0)
returns(function() return math.pow(2, 10), math.atan2(1, 0) end, 1024.0, pi / 2)
returns(function() return math.frexp(-12) end, -0.75, 4)
returns(function() return math.frexp(0x1p-1074) end, 0.5, -1073)
returns(function() return math.frexp(huge) end, huge, 0)
returns(function() return math.ldexp(3, 2), math.ldexp(-1, 1024), math.ldexp(0x1p-1074, 2097) end, 12.0, -huge, 0x1p1023)
returns(function() return math.ldexp(1, -1075), math.ldexp(1.5, -1075), math.ldexp(1, -5000) end, 0.0, 0x1p-1074, 0.0)
for exponent = -1074, 1023, 233 do equal(math.ldexp(math.frexp(2.0 ^ exponent)), 2.0 ^ exponent) end

fails("#1 to 'math.sin' (number expected, got no value)", math.sin)
fails("#2 to 'math.log' (number expected, got string)", math.log, 1, "x")
