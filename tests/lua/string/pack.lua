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

-- A site that has read its format once still meets every kind of argument.
local function pack(a, b, c) return string.pack(">!4 b x s1 i4 Xi2", a, b, c) end
local function unpack(data, start) return string.unpack(">!4 b x s1 i4 Xi2", data, start) end
check.returns(function() return pack(-1, "ab", 258) end, "\255\0\2ab\0\0\0\0\0\1\2")
check.returns(function() return pack("1", 2, 3.0) end, "\1\0\0012\0\0\0\3")
check.fails("bad argument #2 to 'pack' (integer overflow)", pack, 128, "", 0)
check.returns(function() return unpack "\255\0\2ab\0\0\0\0\0\1\2" end, -1, "ab", 258, 13)
check.returns(function() return unpack("-\1\0\0\0\0\0\3", 2) end, 1, "", 3, 9)
check.fails("data string too short", unpack, "\1\0\0\0\0\0\0")
check.fails("initial position out of string", unpack, "", 2)
