-- Two paths store the same bits with different types. The compiler must not take those bits for an address.
local ONE_AS_BITS <const> = 0x3ff0000000000000

-- It makes a closure, so that no call site gets a copy with profiles of its own.
local function size(value)
  if value == nil then return function() end end
  return type(value) == "table" and value.n or type(value) == "string" and #value or 1
end
for _ = 1, 50 do size({ n = 1 }); size("x"); size(1); size(1.5) end

local function merged(is_float)
  local list = { ONE_AS_BITS }
  if is_float then list[1] = 1.0 end
  return (size(list[1]))
end

local function looped(is_float)
  local list, sum = { ONE_AS_BITS }, 0
  for _ = 1, 3 do
    sum = sum + size(list[1])
    if is_float then list[1] = 1.0 end
  end
  return sum
end

local sum = 0
for n = 1, 60000 do sum = sum + merged(n % 3 == 0) + looped(n % 3 == 0) end
print(sum)
