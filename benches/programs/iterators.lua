-- A pipeline of iterators that are closures, with varargs and pcall on the way.
local function range(last)
  local i = 0
  return function()
    i = i + 1
    if i <= last then return i end
  end
end

local function map(source, transform)
  return function()
    local value = source()
    return value and transform(value)
  end
end

local function filter(source, accepts)
  return function()
    for value in source do
      if accepts(value) then return value end
    end
  end
end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local total = 0
for round = 1, 2000 do
  local squares = map(range(5000), function(n) return n * n % 1000 end)
  for value in filter(squares, function(n) return n % 3 ~= round % 3 end) do
    local _, result = pcall(sum, value, round, 1)
    total = total + result
  end
end
print(("%d"):format(total))
