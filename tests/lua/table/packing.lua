-- pack, unpack and concat.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails
local min, max = math.mininteger, math.maxinteger

returns(function() return table.pack().n, table.pack(nil, nil).n, table.pack(1, 2)[2] end, 0, 2, 2)
returns(function() return table.pack(("x"):rep(300):byte(1, -1)).n end, 300)
returns(function() return table.unpack {1, 2, 3} end, 1, 2, 3)
returns(function() return table.unpack({1, 2, 3}, 0, 4) end, nil, 1, 2, 3, nil)
returns(function() return table.unpack({1, 2, 3}, 3, 2) end)
returns(function() return table.unpack({1, 2, 3}, max, min) end)
returns(function() return table.unpack({[max] = 1}, max - 1, max) end, nil, 1)
local squares = setmetatable({}, {
  __index = function(_, i)
    collectgarbage()
    return "<" .. i * i .. ">"
  end,
  __len = function() return 3 end,
})
equal(string.format("%s%s%s", table.unpack(squares)), "<1><4><9>")
equal(table.concat(squares, 0.5), "<1>0.5<4>0.5<9>")
returns(function() return table.concat {}, table.concat({1, 2.5, "x"}, ", ") end, "", "1, 2.5, x")
returns(function() return table.concat({1, 2, 3}, "", 2), table.concat({[max] = "z"}, "-", max, max) end, "23", "z")

fails("too many results to unpack", table.unpack, {}, 1, 1e6)
fails("too many results to unpack", table.unpack, {}, min, max)
fails("attempt to get length of a nil value", table.unpack)
fails("invalid value (table) at index 2 in table for 'concat'", table.concat, {1, {}})
fails("#2 to 'table.concat' (string expected, got table)", table.concat, {}, {})
