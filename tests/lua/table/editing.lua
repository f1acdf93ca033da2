-- insert, remove and move, on plain tables, objects and proxies.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails
local function proxy(store)
  return setmetatable({}, {__index = store, __newindex = store, __len = function() return #store end})
end
local function object(t) return setmetatable(t, {__index = {}}) end
local function plain(t) return t end

for _, wrap in ipairs {plain, object, proxy} do
  returns(function()
    local t = wrap {}
    for i = 1, 9 do table.insert(t, i) end
    table.insert(t, 1, "a")
    table.insert(t, 10, "b")
    table.insert(t, 12, "c")
    return table.concat(t), table.remove(t), table.remove(t, 1), table.remove(t, 9), table.remove(t, 10), table.concat(t)
  end, "a12345678b9c", "c", "a", "b", nil, "123456789")
  returns(function() return table.remove(wrap {}), table.remove(wrap {[0] = "zero"}) end, nil, "zero")
  returns(function() return table.concat(table.move(wrap {1, 2, 3, 4}, 1, 3, 2)) end, "1123")
  returns(function() return table.concat(table.move(wrap {1, 2, 3, 4}, 2, 4, 1)) end, "2344")
  returns(function() return table.concat(table.move({1, 2}, 1, 2, 2, wrap {9})) end, "912")
  fails("#2 to 'table.insert' (position out of bounds)", table.insert, wrap {1}, 3, 0)
  fails("#2 to 'table.insert' (position out of bounds)", table.insert, wrap {1}, 0, 0)
  fails("(position out of bounds)", table.remove, wrap {1}, 3)
  fails("(position out of bounds)", table.remove, wrap {1}, 0)
end

-- A list that is mostly holes leaves the array part when it grows.
returns(function()
  local t = table.pack(1, nil, nil, nil, nil, nil, nil, 8)
  table.insert(t, 1, 0)
  return t[1], t[2], t[8], t[9]
end, 0, 1, nil, 8)

local writes = 0
local counted = setmetatable({}, {__newindex = function(t, k, v) writes = writes + 1; rawset(t, k, v) end})
for i = 1, 10 do table.insert(counted, i) end
equal(writes, 10)

fails("wrong number of arguments to 'insert'", table.insert, {})
fails("#1 to 'table.insert' (table expected, got string)", table.insert, "a", 1)
fails("object length is not an integer", table.remove, setmetatable({}, {__len = function() return 1.5 end}))
fails("too many elements to move", table.move, {}, 0, math.maxinteger, 1)
fails("destination wrap around", table.move, {}, 1, 2, math.maxinteger)
fails("attempt to yield across a C-call boundary", function()
  coroutine.wrap(table.insert)(setmetatable({}, {__newindex = coroutine.yield}), 1)
end)

-- A long move goes in parts, in the direction that its overlap needs.
local long = {}
for i = 1, 20000 do long[i] = i end
table.insert(long, 1, 0)
table.move(long, 1, 20001, 3)
check.equal(table.remove(long, 2), 1)
for i = 2, 20002 do check.equal(long[i], i - 2) end
