-- A compiled tail call whose callee is new each time has a frame that the collector can walk.
local function make() return load("collectgarbage() return 1") end
local function call() return make()() end
for _ = 1, 60 do assert(call() == 1) end
