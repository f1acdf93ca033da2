local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

equal(os.execute(), true)
returns(function() return os.execute("true") end, true, "exit", 0)
returns(function() return os.execute("exit 7") end, nil, "exit", 7)
returns(function() return os.execute("kill -TERM $$") end, nil, "signal", 15)

returns(function() return os.getenv("LUA_PATH"), os.getenv(""), os.getenv("A=B") end, "../?.lua", nil, nil)
fails("bad argument #1 to 'os.getenv' (string expected, got no value)", os.getenv)
fails("bad argument #1 to 'os.exit' (number expected, got string)", os.exit, "x")

local old, new = os.tmpname(), os.tmpname()
assert(old ~= new)
equal(os.rename(old, new), true)
returns(function() return os.rename(old, new) end, nil, "No such file or directory", 2)
equal(os.remove(new), true)
returns(function() return os.remove(new) end, nil, new .. ": No such file or directory", 2)
assert(os.execute("mkdir " .. new))
equal(os.remove(new), true)

returns(function() return os.setlocale(), os.setlocale("C", "time"), os.setlocale("nowhere") end, "C", "C", nil)
fails("bad argument #2 to 'os.setlocale' (invalid option 'x')", os.setlocale, "C", "x")
