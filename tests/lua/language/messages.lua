-- Runtime errors name the culprit and its line. In the source, `;;` stands for a new line.
local check = require "check"

local function says(source, message)
  local chunk = assert(load(source:gsub(";;", "\n"), "=s", "t", setmetatable({}, { __index = _G })))
  check.returns(function() return pcall(chunk) end, false, "s:" .. message)
end

says("return absent.x", "1: attempt to index a nil value (global 'absent')")
says("local a = 1 a.x = 1", "1: attempt to index a number value (local 'a')")
says("local a; (function() return a[1] end)()", "1: attempt to index a nil value (upvalue 'a')")
says("local a = {} return a.b.c", "1: attempt to index a nil value (field 'b')")
says("local a, k = {}, 1 return a[k].c", "1: attempt to index a nil value (field '?')")
says("local a = {} a:absent()", "1: attempt to call a nil value (method 'absent')")
says("local a = {} return a.absent()", "1: attempt to call a nil value (field 'absent')")
says("('text')()", "1: attempt to call a string value (constant 'text')")
says("return -setmetatable({}, { __unm = 1 })", "1: attempt to call a number value (metamethod 'unm')")
says("local a, b = 1, {} return a + b", "1: attempt to perform arithmetic on a table value (local 'b')")
says("local a = {} return a * tonumber '1'", "1: attempt to perform arithmetic on a table value (local 'a')")
says("return (absent or absent) - 1", "1: attempt to perform arithmetic on a nil value")
says("local a = true return 1 & a", "1: attempt to perform bitwise operation on a boolean value (local 'a')")
says("local a = 0.5 return 1 | a", "1: number (local 'a') has no integer representation")
says("local a = {} return 'x' .. a .. 'y'", "1: attempt to concatenate a table value (local 'a')")
says("return #absent", "1: attempt to get length of a nil value (global 'absent')")
says("return 1 < 'x'", "1: attempt to compare number with string")
says("return {} >= {}", "1: attempt to compare two table values")
says("return setmetatable({}, { __name = 'Point' }) + 1", "1: attempt to perform arithmetic on a Point value")
says("local a = {} a[nil] = 1", "1: table index is nil")
says("return { [0 / 0] = 1 }", "1: table index is NaN")
says("('x'):rep {}", "1: bad argument #1 to 'rep' (number expected, got table)")

-- An operand on another line keeps its name.
says("local a = {};;return 1;;+;;a", "3: attempt to perform arithmetic on a table value (local 'a')")
says("local a = {};;return a;;.b;;.c", "4: attempt to index a nil value (field 'b')")
says("return;;absent;;(;;1)", "3: attempt to call a nil value (global 'absent')")
says("local function blame() error('you', 2) end;;;;blame()", "3: you")
