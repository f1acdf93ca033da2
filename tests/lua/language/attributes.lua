-- <const> and <close>.
local check = require "check"

local folded <const>, computed <const> = 2, { 3 }
check.returns(function() return folded * computed[1] end, 6)
check.fails("attempt to assign to const variable 'x'", assert, load "local x <const> = 1 return function() x = 2 end")
check.fails("attempt to assign to const variable 'x'", assert, load "local x <close> = nil x = 2")
check.fails("unknown attribute 'other'", assert, load "local x <other> = 1")

local log
local function note(name)
  return setmetatable({}, { __close = function(_, error) log[#log + 1] = name .. (error and ":" .. error or "") end })
end
local function logs(expected, body, ...)
  check.returns(function()
    log = {}
    local results = table.pack(pcall(body))
    return table.concat(log, " "), table.unpack(results, 1, results.n)
  end, expected, ...)
end

logs("b a", function() local a <close> = note "a" local none <close> = false local b <close> = note "b" end, true)
logs("a", function() local a <close> = note "a" return 1, nil, (function() return a and 3, 4 end)() end,
  true, 1, nil, 3, 4)
logs("1 2", function() for i = 1, 5 do local each <close> = note(i) if i == 2 then break end end end, true)
logs("0 1", function()
  local i = 0
  ::again::
  local each <close> = note(i)
  i = i + 1
  if i < 2 then goto again end
end, true)
logs("test a", function() repeat local a <close> = note "a" until rawset(log, 1, "test") end, true)
logs("b:failed a:failed", function() local a <close> = note "a" local b <close> = note "b" error("failed", 0) end,
  false, "failed")
logs("a:second", function()
  local a <close> = note "a"
  local b <close> = setmetatable({}, { __close = function() error("second", 0) end })
  return "lost"
end, false, "second")

-- The fourth value of a generic loop.
logs("loop", function() for _ in next, { 1, 2 }, nil, note "loop" do end end, true)
logs("loop", function() for key in next, { 1, 2 }, nil, note "loop" do return key end end, true, 1)
logs("loop:failed", function() for _ in error, "failed", 0, note "loop" do end end, false, "failed")

check.fails("variable 'plain' got a non-closable value", function() local plain <close> = {} end)
check.fails("variable '(for state)' got a non-closable value", function() for _ in next, {}, nil, 1 do end end)
check.fails("attempt to call a nil value (metamethod 'close')", function()
  local changed <close> = note "changed"
  getmetatable(changed).__close = nil
end)
