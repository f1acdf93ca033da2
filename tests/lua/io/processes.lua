local check = require "check"

check.returns(function()
  local process = io.popen("echo out; exit 3")
  return process:read("a"), process:close()
end, "out\n", nil, "exit", 3)
check.returns(function() return io.popen("read line; test $line = in", "w"):write("in\n"):close() end, true, "exit", 0)
check.returns(function() return io.popen("kill -KILL $$"):close() end, nil, "signal", 9)
check.fails("bad argument #2 to 'io.popen' (invalid mode)", io.popen, "true", "r+")

local name = os.tmpname()
local file <close> = io.open(name, "w"):write("pending")
local process <close> = io.popen("cat " .. name)
check.equal(process:read("a"), "pending")
check.returns(function() return process:seek() end, nil, "Illegal seek", 29)
os.remove(name)
