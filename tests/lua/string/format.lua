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
