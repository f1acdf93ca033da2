-- pack, unpack and packsize.
local check = require "check"
local returns, fails = check.returns, check.fails

returns(function() return string.pack(">i2 z s1 c3", 258, "a", "bc", "d") end, "\1\2a\0\2bcd\0\0")
returns(function() return string.unpack(">i2 z s1", "\1\2a\0\2bc") end, 258, "a", "bc", 8)
returns(function() return string.unpack("<f", "x" .. string.pack("<f", 1.5), -4) end, 1.5, 6)
returns(function() return string.packsize("!8 b d"), string.unpack("", "") end, 16, 1)

fails("#3 to 'string.pack' (integer overflow)", string.pack, "bb", 1, 128)
fails("#2 to 'string.pack' (number expected, got nil)", string.pack, "b")
fails("#2 to 'string.pack' (string expected, got table)", string.pack, "z", {})
fails("invalid format option 'y'", string.pack, "y")
fails("#2 to 'string.unpack' (data string too short)", string.unpack, "i4", "abc")
fails("#3 to 'string.unpack' (initial position out of string)", string.unpack, "b", "a", 3)
fails("#1 to 'string.packsize' (variable-length format)", string.packsize, "z")
