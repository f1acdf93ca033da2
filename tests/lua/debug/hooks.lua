local check = require "check"
local sethook, gethook = debug.sethook, debug.gethook

function identity(...) return ... end

-- In the source, `|` stands for a new line.
local function lines(source, expected)
  local chunk = assert(load((source:gsub("|", "\n")), "=traced"))
  check.returns(function()
    local seen = {}
    sethook(function(_, line) if debug.getinfo(2, "S").source == "=traced" then seen[#seen + 1] = line end end, "l")
    chunk()
    sethook()
    return table.concat(seen, " ")
  end, expected)
end

lines("if|identity(1)|then|x = 1|else|x = 2|end", "2 3 4 7")
lines("local a = 1|while a < 3 do|if a then|a = a + 1|end|end|a = 0", "1 2 3 4 5 2 3 4 5 2 7")
lines("local a = 1|while true do|if a then|break|end|end|a = 0", "1 3 7")
lines("local a = 0|repeat|local b = a|a = a + 1|until b > 0", "1 3 4 5 3 4 5")
lines("for i = 1, 3 do x = i end", "1 1 1")
lines("for i = 1, 2 do|x = i|end|x = 0", "1 2 1 2 1 4")
lines("for _ in pairs { 1, 2 } do|x = 1|end|x = 0", "1 2 1 2 1 3 4")
lines("local a = 0|::again::|a = a + 1|if a < 2 then|goto again|end", "1 3 4 5 3 4 6")
lines("local t = {}|function t.f()|end|local function g()|end|g()", "1 3 2 5 6 5")
lines("identity(identity(1),|identity(2))|return identity(1) and|identity(2)", "1 2 1 3 4")
lines("local t = {|a = 1,|b = identity(2) }|return t", "1 2 3 4")
lines("local a, b = 1, 2|if a <|b|then|a = 0|end", "1 3 5 6")
lines("local s = 'a'|return s|:upper()|:lower()", "1 3 4")

local function events(mask, f, describe)
  local seen = {}
  sethook(function(event) seen[#seen + 1] = describe(event) end, mask)
  f()
  sethook()
  return table.concat(seen, ", ", mask:find "r" and 2 or 1, #seen - (mask:find "c" and 1 or 0))
end

local function leaf(a, b) local sum = a + b return sum, "more" end
local function forward() return leaf(1, 2) end
local function calls() forward() return math.abs(-1) end
check.returns(function() return events("cr", calls, identity) end,
  "call, call, tail call, return, call, return, return")

-- What is handed over.
check.returns(function()
  return events("cr", calls, function()
    local information, values = debug.getinfo(3, "r"), {}
    for i = 1, information.ntransfer do values[i] = select(2, debug.getlocal(3, information.ftransfer + i - 1)) end
    return table.concat(values, " ")
  end)
end, ", , 1 2, 3 more, -1, 1, 1")

-- A function's locals are in scope as it returns, from a loop or from its end too.
local function early() for _ in ipairs { 1 } do local inner = 1 return end end
local function late() local last = 1 end
check.returns(function()
  return events("r", function() leaf(1, 2) early() late() end, function()
    local f = debug.getinfo(3, "f").func
    local number = f == leaf and 3 or f == early and 6 or f == late and 1
    return number and debug.getlocal(3, number) or "-"
  end)
end, "sum, -, -, inner, last, -")

-- A count hook stops any loop, also one that is already hot.
local function stop() error("stopped", 0) end
for _, source in ipairs {
  "while true do end", "repeat until false", "for i = 1, math.huge do end", "::again:: goto again",
  "local function f() return f() end f()",
  "for i = 1, math.huge do if i == 5000 then debug.sethook(..., '', 50) end end",
} do
  local thread = coroutine.create(load(source))
  if not source:find "sethook" then sethook(thread, stop, "", 100) end
  local _, message = coroutine.resume(thread, stop)
  check.equal(message, "stopped")
  sethook(thread)
end

-- Each coroutine has its own.
local thread = coroutine.create(print)
sethook(thread, stop, "lrc", 5)
check.returns(function() return gethook(thread) end, stop, "crl", 5)
check.returns(gethook, nil)
sethook(thread, stop, "")
check.returns(function() return gethook(thread) end, nil)

check.returns(function()
  return coroutine.resume(coroutine.create(function() sethook(coroutine.yield, "r") end))
end, false, "attempt to yield across a C-call boundary")
check.fails("bad argument #2 to 'debug.sethook' (string expected, got no value)", sethook, print)
check.fails("bad argument #1 to 'debug.sethook' (function expected, got number)", sethook, 1, "l")
