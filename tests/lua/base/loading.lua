local check = require "check"
local returns, fails = check.returns, check.fails

local function pieces(...)
  local list = { ... }
  return function() return table.remove(list, 1) end
end

returns(function() return load("return ...")(1, 2) end, 1, 2)
returns(function() return load(pieces("return ", 4, "2", "", "ignored"))() end, 42)
returns(function() return load("return x", "c", "t", { x = 1 })(), load("return _ENV", "c", "t", nil)() end, 1, nil)
returns(function() return load("x =") end, nil, '[string "x ="]:1: unexpected symbol near <eof>')
returns(function() return load(pieces("?")) end, nil, "(load):1: unexpected symbol near '?'")
returns(function() return load("", "c", "b") end, nil, "attempt to load a text chunk (mode is 'b')")
returns(function() return load("\27Lua", "c", "t") end, nil, "attempt to load a binary chunk (mode is 't')")
fails("reader function must return a string", assert, load(pieces({})))
fails("broken", assert, coroutine.wrap(load)(function() error("broken") end))
fails("bad argument #1 to 'load' (function expected, got no value)", load)

local name = os.tmpname()
local function save(text)
  assert(io.open(name, "wb")):write(text):close()
  return name
end

for _, preamble in ipairs { "\n", "#!/bin/lua\n", "\xef\xbb\xbf\r\n", "\xef\xbb\xbf# \xff\r\n" } do
  save(preamble .. "return debug.getinfo(1).currentline, '\xe9'")
  returns(function() return dofile(name) end, 2, "\xe9")
end
returns(function() return dofile(save("# only")) end)
returns(function() return dofile(save("#!\n" .. string.dump(function() return 1 end))) end, 1)
returns(function() return loadfile(save("return x"), "t", { x = 2 })() end, 2)
returns(function() return loadfile(name, "b") end, nil, "attempt to load a text chunk (mode is 'b')")
fails(name .. ":1: unexpected symbol", dofile, save("?"))

local run = coroutine.wrap(dofile)
check.equal(run(save("return coroutine.yield(1) + 1")), 1)
check.equal(run(2), 3)

os.remove(name)
returns(function() return loadfile(name) end, nil, "cannot open " .. name .. ": No such file or directory")
returns(function() return loadfile(".") end, nil, "cannot read .: Is a directory")
fails("cannot open " .. name, dofile, name)
