-- string.format.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

returns(function() return ("%d|%5.2f|%-4s|%x|%c|%%"):format(3.0, "1.5", 12, 255, 65) end, "3| 1.50|12  |ff|A|%")
returns(function() return ("%s %s %s %.2s"):format(nil, true, 1.0, "abc") end, "nil true 1.0 ab")
returns(function() return ("%q %q %q %q"):format('a"\n\0', 1, 0.5, false) end, '"a\\"\\\n\\0" 1 0x1p-1 false')
returns(function() return ("%p"):format(1), #("%99.99f"):format(-1e308) end, "(null)", 410)
local object = {}
equal(("table: %p"):format(object), tostring(object))

local shown = 0
local nested = setmetatable({}, {__tostring = function()
  shown = shown + 1
  return ("<%d>"):format(7)
end})
equal(("%d %s %5s"):format(1, nested, nested), "1 <7>   <7>")
equal(shown, 2)

getmetatable("").__tostring = function() return "hidden" end
local hidden = ("%s"):format("text")
getmetatable("").__tostring = nil
equal(hidden, "hidden")

fails("#3 to 'string.format' (no value)", string.format, "%d%d", 1)
fails("#2 to 'string.format' (number has no integer representation)", string.format, "%d", 1.5)
fails("#2 to 'string.format' (number expected, got string)", string.format, "%f", "x")
fails("#2 to 'string.format' (value has no literal form)", string.format, "%q", {})
fails("#2 to 'string.format' (string contains zeros)", string.format, "%5s", "\0")
fails("invalid conversion '%y' to 'format'", string.format, "%y", 1)
fails("'__tostring' must return a string", string.format, "%s", setmetatable({}, {__tostring = function() end}))

-- A site that has read its format once still meets every kind of argument.
local function row(a, b, c) return ("<%3d|%-4s|%.1f>"):format(a, b, c) end
check.returns(function() return row(1, "a", 2) end, "<  1|a   |2.0>")
check.returns(function() return row(2.0, 1.5, "0.25") end, "<  2|1.5 |0.2>")
check.returns(function() return row("3", true, 1e3) end, "<  3|true|1000.0>")
check.returns(function() return row(4, ("b"):rep(300), 0) end, "<  4|" .. ("b"):rep(300) .. "|0.0>")
check.fails("bad argument #1 to 'format' (number has no integer representation)", row, 0.5, "", 0)
check.fails("bad argument #2 to 'format' (string contains zeros)", row, 1, "\0", 0)
getmetatable("").__tostring = function() return "?" end
check.returns(function() return row(1, "a", 2), tostring "a" end, "<  1|?   |2.0>", "?")
getmetatable("").__tostring = nil
