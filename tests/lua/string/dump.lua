-- string.dump, and loading what it writes.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

local function copy(f, strip, ...) return assert(load(string.dump(f, strip), "copy", "b", ...)) end

local makers = {function() return function() return "inner" end end, function() return "second" end}
returns(copy(makers[1]()), "inner")
returns(copy(makers[2]), "second")
returns(copy(copy(copy(makers[1])())), "inner")

local a, b = 1, 2
local environment = {}
returns(copy(function() return a, b end, false, environment), environment, nil)
equal(debug.getinfo(copy(copy)).source, debug.getinfo(copy).source)

local function add(x) return x + 1 end
fails("dump.lua:17: attempt to perform arithmetic on a nil value (local 'x')", copy(add))
equal(select(2, pcall(copy(add, true))), "?:-1: attempt to perform arithmetic on a nil value")
equal(select(2, pcall(copy(function() error("bare") end, true))), "bare")
fails("(field 'missing')", copy(function() missing() end, true))
equal(debug.getinfo(copy(copy(add, true))).source, "=?")
equal(debug.getupvalue(copy(copy, true), 1), "(no name)")
equal(debug.getlocal(copy(add, true), 1), nil)
equal(next(debug.getinfo(copy(add, true), "L").activelines), nil)

local chunk = string.dump(load("return 1", "=one"))
for length = 1, #chunk - 1 do
  equal(select(2, load(chunk:sub(1, length))), "binary string: bad binary format (truncated chunk)")
end
equal(select(2, load((chunk:gsub("T", "S", 1)), "=old")), "old: bad binary format (version mismatch)")
fails("unable to dump given function", string.dump, print)
fails("function expected, got number", string.dump, 1)
