local check = require "check"
local returns, fails = check.returns, check.fails

returns(function() return assert(1, nil, 3) end, 1, nil, 3)
returns(function() return pcall(assert, false) end, false, "assertion failed!")
returns(function() return pcall(function() assert(nil, "why") end) end, false, "errors.lua:6: why")
returns(function() return pcall(assert, false, nil) end, false, nil)
fails("bad argument #1 to 'assert' (value expected)", assert)

returns(function() return pcall(error) end, false, nil)
returns(function() return pcall(function() error("x") end) end, false, "errors.lua:11: x")
returns(function() return pcall(function() error("x", 0) end) end, false, "x")
returns(function() return pcall(function() error(1) end) end, false, 1)
fails("bad argument #2 to 'error' (number expected, got string)", error, "x", "y")

returns(function() return pcall(nil) end, false, "attempt to call a nil value")
returns(function() return xpcall(error, string.upper, "x") end, false, "X")
returns(function() return xpcall(select, print, 2, "a", "b") end, true, "b")
fails("bad argument #1 to 'pcall' (value expected)", pcall)
fails("bad argument #2 to 'xpcall' (function expected, got no value)", xpcall, print)
