local check = require "check"
local traceback = debug.traceback

local program = load([[
local object = {}
function object:method() return (debug.traceback("message")) end
function global_function() return (object:method()) end
local function replaced() return (function() return (global_function()) end)() end
local indexed = setmetatable({}, { __index = function() return (replaced()) end })
return select(2, pcall(function() return indexed.key end))
]], "=program")
check.returns(function() return coroutine.wrap(program)() end, [[
message
stack traceback:
	program:2: in method 'method'
	program:3: in function 'global_function'
	program:4: in function <program:4>
	(...tail calls...)
	program:5: in metamethod 'index'
	program:6: in function <program:6>
	[C]: in function 'pcall'
	program:6: in main chunk]])

-- A failed coroutine keeps its stack.
local failed = coroutine.create(load("local function fail() error() end\nfail()", "=failing"))
coroutine.resume(failed)
check.returns(function() return traceback(failed) end,
  "stack traceback:\n\t[C]: in function 'error'\n\tfailing:1: in local 'fail'\n\tfailing:2: in main chunk")
check.returns(function() return traceback(failed, 12, 2) end, "12\nstack traceback:\n\tfailing:2: in main chunk")
check.returns(function() return traceback(failed, nil, 3), traceback(nil, -1) end,
  "stack traceback:", "stack traceback:")
check.returns(function() return traceback(print), traceback(false) end, print, false)
check.fails("bad argument #2 to 'debug.traceback' (number expected, got table)", traceback, "", {})

-- The middle of a long one is left out.
local function descend(depth) return (depth == 1 and traceback() or descend(depth - 1)) end
local function shape(depth)
  local text = coroutine.wrap(descend)(depth)
  return select(2, text:gsub("\n", "")), text:match "skipping (%d+) levels"
end
check.returns(function() return shape(22) end, 22, nil)
check.returns(function() return shape(23) end, 22, "1")
check.equal(select(2, shape(50000)), "49978")
