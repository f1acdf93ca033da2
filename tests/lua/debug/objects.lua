-- Metatables, user values and the registry.
local check = require "check"

local protected = { __metatable = "hidden" }
local object = setmetatable({}, protected)
check.returns(function() return debug.getmetatable(object), debug.getmetatable(1) end, protected, nil)
check.equal(debug.setmetatable(object, nil), object)
check.equal(getmetatable(object), nil)

-- The metatable of a whole type comes and goes under hot code.
local function field(value) return value.name end
for _, sample in ipairs { 1, true, print, coroutine.create(print) } do
  check.fails("attempt to index", field, sample)
  debug.setmetatable(sample, { __index = { name = type(sample) } })
  check.returns(function() return field(sample) end, type(sample))
  debug.setmetatable(sample, nil)
  check.fails("attempt to index", field, sample)
end
check.fails("bad argument #1 to 'debug.getmetatable' (value expected)", debug.getmetatable)
check.fails("bad argument #2 to 'debug.setmetatable' (nil or table expected, got no value)", debug.setmetatable, {})

check.returns(function() return debug.getuservalue(1), debug.getuservalue(io.stdout, 2) end, nil, nil)
check.returns(function() return debug.setuservalue(io.stdout, 1, 2) end, nil)
check.fails("(userdata expected, got light userdata)", debug.setuservalue, debug.upvalueid(check.equal, 1), 1)

local registry = debug.getregistry()
check.returns(function() return registry[1], registry[2], registry._LOADED end, coroutine.running(), _G, package.loaded)
check.equal(debug.setcstacklimit(1000), 200)
check.fails("number expected, got no value", debug.setcstacklimit)
