local check = require "check"

local function pair(first, second)
  return function() return first, second end, function(value) second = value end
end

local read, write = pair(1, 2)
check.returns(function() return debug.getupvalue(read, 2) end, "second", 2)
check.returns(function() return debug.getupvalue(read, 3) end)
check.returns(function() return debug.getupvalue(read, 0) end)
check.returns(function() return debug.setupvalue(read, 3, 0) end)
check.equal(debug.getupvalue(coroutine.wrap(print), 1), "")
check.equal(type(debug.upvalueid(read, 1)), "userdata")
check.equal(debug.upvalueid(read, 2), debug.upvalueid(write, 1))
assert(debug.upvalueid(read, 1) ~= debug.upvalueid(read, 2))
check.returns(function() return debug.upvalueid(read, 3) end, nil)

-- Hot code has folded these upvalues, which the source never assigns.
local constant, other = 1, 100
local function get_constant() return constant end
local function get_other() return other end
local sum = 0
for i = 1, 300 do
  sum = sum + get_constant()
  if i == 100 then check.equal(debug.setupvalue(get_constant, 1, 10), "constant") end
  if i == 200 then debug.upvaluejoin(get_constant, 1, get_other, 1) end
end
check.equal(sum, 11100)
check.equal(constant, 10)
check.equal(debug.upvalueid(get_constant, 1), debug.upvalueid(get_other, 1))
debug.setupvalue(get_constant, 1, 7)
check.returns(function() return other, get_other() end, 7, 7)

check.fails("bad argument #1 to 'debug.getupvalue' (function expected, got number)", debug.getupvalue, 1, 1)
check.fails("bad argument #3 to 'debug.setupvalue' (value expected)", debug.setupvalue, read, 1)
check.fails("bad argument #2 to 'debug.upvalueid' (number expected, got no value)", debug.upvalueid, read)
check.fails("bad argument #4 to 'debug.upvaluejoin' (invalid upvalue index)", debug.upvaluejoin, read, 1, write, 2)
check.fails("bad argument #3 to 'debug.upvaluejoin' (Lua function expected)",
  debug.upvaluejoin, read, 1, coroutine.wrap(print), 1)

-- Whatever is done to a table that a built-in function holds, the closures that it makes are its own.
local _, shared = debug.getupvalue(io.lines, 1)
for key = 4, 8 do shared[key] = function() return constant, other, sum, read, write end end
local file <close> = io.tmpfile()
file:write("line"):seek("set")
check.equal(file:lines()(), "line")
