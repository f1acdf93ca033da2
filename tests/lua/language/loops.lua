local check = require "check"
local smallest, largest, nan = math.mininteger, math.maxinteger, 0 / 0

local function run(start, limit, step)
  local count, last = 0, nil
  for i = start, limit, step do
    count, last = count + 1, i
    i = "the counter is a copy"
    if count == 10 then break end
  end
  return count, last
end

for _, row in ipairs {
  { 1, 3, 1, 3, 3 }, { 3, 1, -1, 3, 1 }, { 1, 0, 1, 0 }, { 0, 1, -1, 0 }, { 1, 10, 4, 3, 9 }, { 10, 1, -4, 3, 2 },
  { largest - 1, largest, 1, 2, largest }, { smallest + 1, smallest, -1, 2, smallest },
  { smallest, largest, largest, 3, largest - 1 }, { largest, smallest, smallest, 2, -1 },
  { 1, 2.9, 1, 2, 2 }, { -1, -2.9, -1, 2, -2 }, { largest - 1, 1e100, 1, 2, largest }, { 1, -1e100, 1, 0 },
  { smallest, -1 / 0, -1, 1, smallest }, { 1, 1 / 0, -1, 0 }, { 1, nan, 1, 0 },
  { 1.0, 2, 1, 2, 2.0 }, { 1, 2, 0.5, 3, 2.0 }, { 1, 0, -0.25, 5, 0.0 }, { 0.5, 0, 1, 0 }, { 0.0, 1 / 0, 1, 10, 9.0 },
} do
  check.returns(function() return run(row[1], row[2], row[3]) end, row[4], row[5])
end
check.fails("'for' step is zero", run, 1, 2, 0)
check.fails("'for' step is zero", run, 1, 2, 0.0)
check.fails("'for' initial value", run, {}, 2, 1)
check.fails("'for' limit", run, 1, nil, 1)
check.fails("'for' step", run, 1, 2, print)

-- Only nil ends a generic loop, and missing results are nil.
check.returns(function()
  local function iterate(state, control) if control == 0 then return false, state end end
  local seen = {}
  for a, b, c in iterate, "state", 0, nil, "ignored" do seen = { a, b, c } end
  return seen[1], seen[2], seen[3]
end, false, "state", nil)
check.returns(function()
  local map, sum = { 1, 2, x = 4, y = 8, [0.5] = 16 }, 0
  for key, value in pairs(map) do map[key], sum = nil, sum + value end
  return sum, next(map)
end, 31, nil)
check.fails("attempt to call a number value", function() for _ in 1 do end end)

check.returns(function()
  local i = 0
  repeat local is_done = i >= 50 i = i + 1 until is_done
  while i < 100 do i = i + 7 end
  return i
end, 100)
