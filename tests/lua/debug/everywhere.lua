-- Wherever a hook can stop a program, each variable holds a value and the collector finds every root.
local check = require "check"

local steps = 0
local function inspect()
  for level = 2, 3 do
    for number = 1, debug.getinfo(level, "") and math.huge or 0 do
      local name, value = debug.getlocal(level, number)
      if not name then break end
      assert(type(value) ~= "userdata" and tostring(value))
    end
  end
  steps = steps + 1
  if steps % 3 == 0 then collectgarbage() end
end

local function box(value) return { value } end
local closable = { __close = box }

local function program(first, ...)
  local joined = box(first)[1]
    .. box "b"
    [1]
    .. select(2,
      ...)
  local left, right = box(1),
    box(2)
  left[1], right =
    right[1] +
    #box(3), left
  local record = {
    box(4),
    name = box(5),
    [box(6)] =
      box(7),
    ...
  }
  local function recurse(depth)
    local guard <close> = setmetatable({}, closable)
    if depth == 0 then return box(function() return guard end), box(8) end
    return recurse(depth - 1)
  end
  local count = 0
  ::again::
  for key, value in pairs(box(box(9))) do
    if key > 1 then goto skip end
    local captured = value
    count = count + (function() return captured[1] end)()
    ::skip::
  end
  if count < 18 then goto again end
  return joined, right[1], record.name[1] + #record, count,
    select(2, recurse(1))[1]
end

check.returns(function()
  debug.sethook(inspect, "crl", 7)
  local results = table.pack(program("a", "x", "y"))
  debug.sethook()
  return table.unpack(results)
end, "aby", 3, 8, 18, 8)
