-- Numerals take part in arithmetic through the metatable of strings.
local check = require "check"
local returns, fails = check.returns, check.fails

returns(function() return "7" + 2, 7 - "2", "7" * "0x2", "7" / 2, -" 7 " end, 9, 5, 14, 3.5, -7)
returns(function() return "-7" // 2, "-7" % 2, "7.0" // 2, "2" ^ 3 end, -4, 1, 3.0, 8.0)
local other = setmetatable({}, {__add = function(a) return a .. "!" end})
returns(function() return "x" + other, "1" + other end, "x!", "1!")

fails("attempt to add a 'string' with a 'number'", function() return "x" + 1 end)
fails("attempt to mul a 'table' with a 'string'", function() return {} * "1" end)
fails("attempt to unm a 'string' with a 'string'", function() return -"1\0" end)
fails("attempt to perform 'n%0'", function() return "1" % 0 end)
