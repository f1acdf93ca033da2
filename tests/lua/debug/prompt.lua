-- debug.debug, in a process of its own whose input is a pipe.
local check = require "check"

local first = 0
while arg[first - 1] do first = first - 1 end

local function converse(commands)
  local pipe = io.popen(("printf '%s' | '%s' -e 'debug.debug() io.stderr:write(x)' 2>&1"):format(commands, arg[first]))
  local output = pipe:read "a"
  assert(pipe:close())
  return output
end

check.equal(converse "x = 1\\ncont\\nx = 2\\n", "lua_debug> lua_debug> 1")
check.equal(converse "x = 1 error(42)\\nx = = 2",
  "lua_debug> 42\nlua_debug> (debug command):1: unexpected symbol near '='\nlua_debug> 1")
