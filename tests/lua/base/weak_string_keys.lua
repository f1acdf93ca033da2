-- A string key goes in the same collection as its weak value, and stays with one that lives.
local SIZE = 1 << 20

collectgarbage()
local before = collectgarbage("count")
local weak, kept = setmetatable({}, { __mode = "kv" }), {}
weak[("a"):rep(SIZE)] = kept
weak[("b"):rep(SIZE)] = {}
collectgarbage()

local kilobytes = collectgarbage("count") - before
assert(kilobytes > 1000 and kilobytes < 2000)
assert(weak[("a"):rep(SIZE)] == kept and next(weak, next(weak)) == nil)
