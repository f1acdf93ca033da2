-- Deep and wide recursion.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function ackermann(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end

local function depth(n)
  if n == 0 then return 0 end
  return 1 + depth(n - 1)
end

local sum = fibonacci(37) + ackermann(3, 9)
for _ = 1, 2000 do sum = sum + depth(5000) end
print(sum)
