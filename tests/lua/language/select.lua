-- `select(selector, ...)` is not called while it is the library's, and nothing shows that.
local equal = require("check").equal

local function pick(selector, ...) return (select(selector, ...)), select("#", select(selector, ...)) end
local function picked(...) return table.concat({ tostring((pick(...))), (select(2, pick(...))) }, " ") end

for _ = 1, 60 do
  equal(picked("#", 5, nil, nil), "3 1")
  equal(picked(2, "a", "b", "c", 4, 5, 6, 7, 8), "b 7")
  equal(picked(-1, "a", "b"), "b 1")
  equal(picked(3, "a", "b"), "nil 0")
  equal(picked(math.maxinteger, "a"), "nil 0")
end
equal(picked("2", "a", "b"), "b 1")
equal(picked(2.0, "a", "b"), "b 1")
for _, selector in ipairs { 0, -3, math.mininteger } do
  assert(select(2, pcall(pick, selector, "a", "b")):find("bad argument #1 to 'select' (index out of range)", 1, true))
end

local calls = 0
debug.sethook(function() calls = calls + (debug.getinfo(2, "f").func == select and 1 or 0) end, "c")
pick(1, "a")
debug.sethook()
equal(calls, 3)

local function through(select, ...) return select(1, ...) + 0 end
for i = 1, 60 do equal(through(select, i), i) end
equal(through(math.max, -5, 0), 1)
