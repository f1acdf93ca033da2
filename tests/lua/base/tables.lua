local check = require "check"
local returns, fails = check.returns, check.fails

local protected = setmetatable({}, { __metatable = false })
returns(function() return getmetatable(protected), getmetatable(1), getmetatable("").__index end, false, nil, string)
fails("cannot change a protected metatable", setmetatable, protected, {})
fails("bad argument #1 to 'setmetatable' (table expected, got number)", setmetatable, 1, {})
fails("bad argument #2 to 'setmetatable' (nil or table expected, got no value)", setmetatable, {})
fails("bad argument #1 to 'getmetatable' (value expected)", getmetatable)

local guarded = setmetatable({}, { __index = error, __newindex = error, __len = error, __eq = error })
returns(function() return rawset(guarded, 1, "a"), rawget(guarded, 1), rawget(guarded, 2) end, guarded, "a", nil)
returns(function() return rawlen(guarded), rawlen("abc"), rawequal(guarded, {}), rawequal(1, 1.0) end, 1, 3, false, true)
fails("index is nil", rawset, {}, nil, 1)
fails("index is NaN", rawset, {}, 0 / 0, 1)
fails("bad argument #3 to 'rawset' (value expected)", rawset, {}, 1)
fails("bad argument #2 to 'rawget' (value expected)", rawget, {})
fails("bad argument #1 to 'rawlen' (table or string expected, got FILE*)", rawlen, io.stdin)
fails("bad argument #2 to 'rawequal' (value expected)", rawequal, 1)

returns(function() return next({}) end, nil)
returns(function() return next({ a = 1 }) end, "a", 1)
fails("invalid key to 'next'", next, {}, "a")
fails("bad argument #1 to 'next' (table expected, got nil)", next, nil)

returns(function() return pairs(guarded) end, next, guarded, nil)
returns(function() return pairs(setmetatable({}, { __pairs = function() return 1, 2, 3, 4 end })) end, 1, 2, 3)
fails("bad argument #1 to 'pairs' (value expected)", pairs)
fails("bad argument #1 to 'for iterator' (table expected, got nil)", function() for _ in pairs(nil) do end end)

local step = ipairs({})
returns(function() return step(setmetatable({}, { __index = function(_, key) return key end }), 1) end, 2, 2)
returns(function() return step({ [math.mininteger] = 1 }, math.maxinteger) end, math.mininteger, 1)
fails("bad argument #1 to 'ipairs' (value expected)", ipairs)
fails("attempt to index a nil value", function() for _ in ipairs(nil) do end end)
