local check = require "check"
local equal = check.equal

check.returns(collectgarbage, 0)
check.fails("bad argument #1 to 'collectgarbage' (invalid option 'x')", collectgarbage, "x")
check.fails("bad argument #2 to 'collectgarbage' (number expected, got table)", collectgarbage, "step", {})

equal(collectgarbage("stop"), 0)
equal(collectgarbage("isrunning"), false)
equal(collectgarbage("restart"), 0)
equal(collectgarbage("isrunning"), true)

equal(collectgarbage("step"), true)
equal(collectgarbage("incremental", 160, 400), "generational")
equal(collectgarbage("setpause", 203), 160)
equal(collectgarbage("setpause", 200), 200)
equal(collectgarbage("setstepmul", 100), 400)
repeat until collectgarbage("step", 100)
equal(collectgarbage("generational"), "incremental")

local before = collectgarbage("count")
local large = ("x"):rep(1 << 20)
assert(collectgarbage("count") > before + 900)
large = nil
collectgarbage()
assert(collectgarbage("count") < before + 900)

local answer = "not finalized"
setmetatable({}, { __gc = function() answer = collectgarbage("count") end })
collectgarbage()
equal(answer, nil)
