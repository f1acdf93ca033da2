-- lower, upper, reverse and rep.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

returns(function() return ("aB\0é"):upper(), ("aB\0É"):lower(), ("ab\0"):reverse() end, "AB\0é", "ab\0É", "\0ba")
returns(function() return ("ab"):rep(3), ("ab"):rep(3, ", "), ("ab"):rep(1, "-") end, "ababab", "ab, ab, ab", "ab")
returns(function() return ("ab"):rep(0, "-"), ("ab"):rep(-1), (""):rep(3, 1) end, "", "", "11")
equal(#("abc"):rep(100001, "de"), 500003)

fails("resulting string too large", string.rep, "ab", 1 << 30)
fails("#3 to 'string.rep' (string expected, got table)", string.rep, "a", 1, {})
fails("calling 'upper' on bad self", function() return ({upper = string.upper}):upper() end)
