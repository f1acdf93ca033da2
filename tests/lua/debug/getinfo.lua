local check = require "check"
local getinfo = debug.getinfo

local function fields(table_, ...)
  local names, values = { ... }, {}
  for i, name in ipairs(names) do values[i] = table_[name] end
  return table.unpack(values, 1, #names)
end

local function keys(table_)
  local list = {}
  for key in pairs(table_) do list[#list + 1] = key end
  table.sort(list)
  return table.concat(list, " ")
end

local chunk = load("local up\nreturn function(a, b, ...)\n  local c = up\n\n  return c\nend", "@file.lua")
local sample = chunk()
local function source(f)
  return fields(getinfo(f, "S"), "source", "short_src", "what", "linedefined", "lastlinedefined")
end
check.returns(function() return source(sample) end, "@file.lua", "file.lua", "Lua", 2, 6)
check.returns(function() return source(chunk) end, "@file.lua", "file.lua", "main", 0, 0)
check.returns(function() return source(print) end, "=[C]", "[C]", "C", -1, -1)
check.returns(function() return fields(getinfo(sample), "nups", "nparams", "isvararg", "currentline", "func") end,
  1, 2, true, -1, sample)
check.returns(function() return fields(getinfo(print), "nups", "nparams", "isvararg", "namewhat") end, 0, 0, true, "")
check.returns(function() return keys(getinfo(sample, "L").activelines), getinfo(print, "L").activelines end,
  "3 5 6", nil)
check.returns(function() return keys(getinfo(1, "lt")), keys(getinfo(1, "r")), keys(getinfo(1, "")) end,
  "currentline istailcall", "ftransfer ntransfer", "")

-- How a function is known.
local function name() return getinfo(1, "n").namewhat .. " " .. tostring(getinfo(1, "n").name) end
local object = setmetatable({ field = name }, { __index = name, __add = name, __concat = name })
global_name = name
check.returns(function()
  local own = name
  return own(), name(), global_name(), object.field(), object:field(), object.x, object + 1, "a" .. "b" .. object
end, "local own", "upvalue name", "global global_name", "field field", "method field", "metamethod index",
  "metamethod add", "ametamethod concat")
check.returns(function() for known in name do return known end end, "for iterator for iterator")
check.returns(function() return pcall(name) end, true, " nil")
check.returns(function() return name() end, " nil")

-- Levels are the same whether calls are inlined or not, and a closure that was optimized away is found again.
local function caller() return fields(getinfo(2), "func", "currentline", "istailcall") end
for i = 1, 200 do
  local function leaf() local f, line, is_tail = caller() return f, line, is_tail, i end
  local function forward() return leaf() end
  local f, line, is_tail = forward()
  assert(f == leaf and line == getinfo(leaf).linedefined and is_tail and not select(3, leaf()))
end

local thread = coroutine.create(function() coroutine.yield() end)
check.equal(getinfo(thread, 0), nil)
coroutine.resume(thread)
check.returns(function() return getinfo(thread, 0).func, getinfo(thread, 1).what, getinfo(thread, 2) end,
  coroutine.yield, "Lua", nil)

-- Once an error is on its way, the frames that it has left are gone for a closing method.
check.returns(function()
  local closer
  pcall(function()
    local _ <close> = setmetatable({}, { __close = function() closer = getinfo(2, "f").func end })
    error()
  end)
  return closer
end, pcall)

check.returns(function() return getinfo(1000), getinfo(-1) end, nil, nil)
check.fails("bad argument #2 to 'debug.getinfo' (invalid option", getinfo, 1, "X")
check.fails("bad argument #2 to 'debug.getinfo' (invalid option '>')", getinfo, 1, ">f")
check.fails("bad argument #1 to 'debug.getinfo' (number expected, got table)", getinfo, {})
