local check = require "check"
local returns, fails = check.returns, check.fails

returns(function() return type(nil), type(1), type(""), type(print), type(io.stdin) end,
  "nil", "number", "string", "function", "userdata")
fails("bad argument #1 to 'type' (value expected)", type)

returns(function() return select("#"), select("#", nil, nil) end, 0, 2)
returns(function() return select(2, "a", "b", "c") end, "b", "c")
returns(function() return select("-1", "a", "b") end, "b")
returns(function() return select(math.maxinteger, "a") end)
fails("bad argument #1 to 'select' (index out of range)", select, 0)
fails("(index out of range)", select, -2, "a")
fails("(index out of range)", select, math.mininteger, "a")
fails("(number expected, got no value)", select)
fails("(number has no integer representation)", select, 1.5)

returns(function() return tonumber(" 0x10 "), tonumber("1e1"), tonumber("1\0"), tonumber({}), tonumber(nil) end,
  16, 10.0, nil, nil, nil)
returns(function() return tonumber("zz", 36), tonumber(" -11 ", 2), tonumber("2", 2), tonumber("7", nil) end,
  1295, -3, nil, 7)
fails("bad argument #1 to 'tonumber' (value expected)", tonumber)
fails("bad argument #1 to 'tonumber' (string expected, got number)", tonumber, 1, 10)
fails("bad argument #2 to 'tonumber' (base out of range)", tonumber, "1", 37)

returns(function() return tostring(nil), tostring(false), tostring(-0.0), tostring(2^63) end,
  "nil", "false", "-0.0", "9.2233720368548e+18")
assert(tostring(setmetatable({}, { __name = "Point" })):find("^Point: 0x%x+$"))
assert(tostring(print):find("^function: "))
returns(function() return tostring(setmetatable({}, { __tostring = function() return 1 end })) end, "1")
fails("'__tostring' must return a string", tostring, setmetatable({}, { __tostring = function() end }))
fails("bad argument #1 to 'tostring' (value expected)", tostring)

fails("bad argument #1 to 'warn' (string expected, got no value)", warn)
fails("bad argument #2 to 'warn' (string expected, got table)", warn, "a", {})
