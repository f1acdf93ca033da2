local check = require "check"
local getlocal, setlocal = debug.getlocal, debug.setlocal

-- The caller's named locals.
local function listing()
  local list = {}
  for number = 1, math.huge do
    local name, value = getlocal(2, number)
    if name == nil or name == "(temporary)" then return table.concat(list, " ") end
    list[number] = name .. "=" .. (({ ["function"] = "f", table = "t" })[type(value)] or tostring(value))
  end
end

local function scopes(a, b)
  local captured = 3
  do local gone = 4 end
  local function reader() return captured end
  local unfinished = listing()
  return unfinished
end
check.returns(function() return scopes(1) end, "a=1 b=nil captured=3 reader=f")

check.returns(function() for key, value in next, { x = 1 } do return (listing()) end end,
  "(for state)=f (for state)=t (for state)=x (for state)=nil key=x value=1")
check.returns(function() for i = 5, 5 do return getlocal(1, 1), getlocal(1, 4) end end, "(for state)", "i", 5)
check.returns(function() return getlocal(scopes, 2), getlocal(scopes, 3), getlocal(print, 1) end, "b", nil, nil)
check.returns(function() return getlocal(0, 1) end, "(C temporary)", 0)

local function varargs(_, ...)
  local name, before = getlocal(1, -2)
  return name, before, setlocal(1, -2, "new"), getlocal(1, -3), setlocal(1, -100, 0), ...
end
check.returns(function() return varargs(1, 2, 3) end, "(vararg)", 3, "(vararg)", nil, nil, 2, "new")

-- Writes reach hot frames, plain or captured, and change types there.
local function poke(when, number, value) if when then setlocal(2, number, value) end end
check.returns(function()
  local plain, captured = 0, 0
  local function add() captured = captured + 1 end
  for i = 1, 300 do
    plain = plain + 1
    add()
    poke(i == 250, 1, 0.5)
    poke(i == 280, 2, 1000)
  end
  return plain, captured
end, 50.5, 1020)

-- An object that was optimized away is the same one afterwards.
local function peek(when) if when then return select(2, getlocal(2, 2)) end end
local function with_object(when)
  local object = { count = 1 }
  local seen = peek(when)
  if seen then seen.count = 2 end
  return object.count, seen == object
end
for i = 1, 300 do
  local count, is_same = with_object(i % 100 == 0)
  assert(is_same == (i % 100 == 0) and count == (is_same and 2 or 1))
end

-- An operand that is replaced while the other is computed is not used afterwards.
check.returns(function()
  local left = {}
  return left == (function() setlocal(2, 1, 5) collectgarbage() return 5 end)()
end, true)

-- A suspended coroutine keeps what it is given.
local thread = coroutine.create(function(value) while true do coroutine.yield(value) end end)
coroutine.resume(thread)
for i = 1, 20 do
  collectgarbage()
  check.equal(setlocal(thread, 1, 1, { i }), "value")
  collectgarbage "step"
  check.equal(select(2, coroutine.resume(thread))[1], i)
end

check.returns(function() return getlocal(1, 0), getlocal(1, 50), setlocal(1, 50, 0) end, nil, nil, nil)
check.fails("bad argument #1 to 'debug.getlocal' (level out of range)", getlocal, 100, 1)
check.fails("bad argument #2 to 'debug.setlocal' (level out of range)", setlocal, thread, 5, 1, 0)
check.fails("bad argument #2 to 'debug.getlocal' (number expected, got no value)", getlocal, 1)
check.fails("bad argument #3 to 'debug.setlocal' (value expected)", setlocal, 1, 1)

-- A loop whose table is replaced by a number either fails cleanly, or does not see the write.
local is_unmoved, message = pcall(function() for _ in next, { 1, 2, 3 } do setlocal(1, 2, 42) end end)
assert(is_unmoved or message:find "table expected")
