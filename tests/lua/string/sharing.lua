-- Long strings share their bytes, which no program may notice.
local check = require "check"

-- Each step of a chain keeps its contents, though the chain goes on and branches.
local steps, branches, text = {}, {}, ("x"):rep(300)
for i = 1, 400 do
  steps[i] = text
  if i % 7 == 0 then branches[i] = text .. "!" end
  text = text .. i % 10 .. "-"
  if i % 5 == 0 then branches[i] = steps[i] .. "!" end
  if i % 100 == 0 then collectgarbage() end
end
for i, step in ipairs(steps) do
  check.equal(step, ("x"):rep(300) .. ("1-2-3-4-5-6-7-8-9-0-"):rep(40):sub(1, 2 * (i - 1)))
  check.equal(branches[i] or step .. "!", table.concat { step, "!" })
end

-- A string may be continued with itself.
local doubled = ("ab"):rep(200) .. "ab" .. ""
for _ = 1, 6 do doubled = (doubled .. "ab") .. doubled:sub(1, #doubled // 8 * 2) end
check.equal(doubled, ("ab"):rep(#doubled // 2))

-- A slice outlives its string, is a key like any other, and is continued apart from what followed it.
local function slice() return (("a"):rep(9000) .. "bc"):sub(1000, -2) end
local keys = { [slice()] = true }
collectgarbage()
check.equal(keys[("a"):rep(8001) .. "b"], true)
check.equal((slice() .. "d"):sub(-3), "abd")

-- Copies of all these would take two gigabytes.
local all, long = {}, ""
for i = 1, 2e4 do
  long = long .. "0123456789"
  all[i] = long
end
assert(collectgarbage "count" < 2e4)
for i = 1, 2e4 do
  long = long:sub(11)
  all[i] = long
end
assert(collectgarbage "count" < 2e4)
check.equal(long .. all[2e4 - 1], "0123456789")

-- A short slice does not keep a long string.
all = ("x"):rep(4e7):sub(1, 1000)
collectgarbage()
assert(collectgarbage "count" < 1e4 and #all == 1000)
