-- len, sub, byte and char, at every kind of position.
local check = require "check"
local returns, fails = check.returns, check.fails
local min, max = math.mininteger, math.maxinteger

returns(function() return ("a\0b"):len(), string.len(120) end, 3, 3)
for _, case in ipairs {
  {2, 4, "ell"}, {2, nil, "ello"}, {-3, -2, "ll"}, {0, 0, ""}, {0, 1, "h"}, {5, 5, "o"}, {6, 6, ""}, {-1, -1, "o"},
  {4, 2, ""}, {min, max, "hello"}, {max, min, ""}, {min, min, ""}, {max, max, ""}, {"2", 2.0, "e"},
} do
  returns(function() return ("hello"):sub(case[1], case[2]) end, case[3])
  returns(function() return string.char(("hello"):byte(case[1], case[2] or -1)) end, case[3])
end
returns(function() return ("abc"):byte() end, 97)
returns(function() return ("abc"):byte(4) end)
returns(function() return ("abc"):byte(-2, 9) end, 98, 99)
returns(function() return select("#", ("x"):rep(500):byte(1, -1)) end, 500)
returns(function() return string.char(), string.char(255), string.char(0, "65", 66.0) end, "", "\255", "\0AB")

fails("bad argument #1 to 'string.len' (string expected, got no value)", string.len)
fails("#2 to 'string.sub' (number expected, got no value)", string.sub, "a")
fails("#2 to 'string.byte' (number has no integer representation)", string.byte, "a", 1.5)
fails("#1 to 'string.char' (value out of range)", string.char, 256)
fails("#2 to 'string.char' (value out of range)", string.char, 1, -1)
fails("string slice too long", string.byte, ("x"):rep(1e6), 1, -1)
