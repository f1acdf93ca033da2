-- table.sort, which leaves equal elements as the reference does.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

local function sorted(t, order)
  table.sort(t, order)
  return table.concat(t, " ")
end
returns(function() return sorted {3, 1, 2}, sorted {2.5, -1.5}, sorted {"b", "ab", "a"} end, "1 2 3", "-1.5 2.5", "a ab b")
returns(function() return sorted {2, 0.5, 1, -3}, sorted {} end, "-3 0.5 1 2", "")
returns(function() return sorted({1, 4, 2, 3}, function(a, b) return a > b end) end, "4 3 2 1")

local numbers, digest = {}, 0
for i = 1, 300 do numbers[i] = i * 37 % 301 end
table.sort(numbers, function(a, b) return a % 7 < b % 7 end)
for _, number in ipairs(numbers) do digest = (digest * 31 + number) % 1000003 end
equal(digest, 903168)

local ordered = {__lt = function(a, b) return a[1] < b[1] end}
local store = {}
for i = 1, 20 do store[i] = setmetatable({i * 8 % 21}, ordered) end
table.sort(setmetatable({}, {__index = store, __newindex = store, __len = function() return 20 end}))
for i = 1, 20 do equal(store[i][1], i) end

-- The elements being compared outlive a comparator that replaces them all.
local fresh = {{3}, {1}, {4}, {1}, {5}, {9}}
pcall(table.sort, fresh, function(a, b)
  local is_less = a[1] < b[1]
  a, b = nil, nil
  for i = 1, 6 do fresh[i] = {i} end
  collectgarbage()
  return is_less
end)
for i = 1, 6 do assert(fresh[i][1]) end

fails("invalid order function for sorting", table.sort, {1, 2, 3, 4, 5}, function() return true end)
fails("attempt to compare", table.sort, {1, "a"})
fails("#2 to 'table.sort' (function expected, got table)", table.sort, {1, 2}, {})
fails("array too big", table.sort, setmetatable({}, {__len = function() return 1 << 31 end}))
fails("attempt to yield across a C-call boundary", function() coroutine.wrap(table.sort)({1, 2}, coroutine.yield) end)

-- A long list of one type is partitioned first, whatever its order and however many of its elements are equal.
for _, element in ipairs {
  function(i) return i * 7919 % 20011 end, function(i) return i % 3 end, function(i) return -i / 2 end,
  function(i) return "prefixed" .. i * 7919 % 1009 end, function(i) return ("\0"):rep(i % 11) end,
} do
  local list, counts = {}, {}
  for i = 1, 20000 do
    list[i] = element(i)
    counts[list[i]] = (counts[list[i]] or 0) + 1
  end
  table.sort(list)
  for i, value in ipairs(list) do
    counts[value] = counts[value] - 1
    assert(counts[value] >= 0 and (i == 1 or list[i - 1] <= value))
  end
  check.equal(#list, 20000)
end

-- A comparator is called by `sort` itself, as far as levels go, and what it takes out of the list stays alive.
check.fails("sort.lua", function() table.sort({ 1, 2 }, function() error("blamed", 3) end) end)
local boxes = {}
for i = 1, 40 do boxes[i] = { i * 7 % 41 } end
table.sort(boxes, function(a, b)
  assert(debug.getinfo(2, "f").func == table.sort)
  for i = 1, #boxes do boxes[i] = { boxes[i][1] } end
  collectgarbage "step"
  return a[1] < b[1]
end)
for i, box in ipairs(boxes) do check.equal(box[1], i) end
