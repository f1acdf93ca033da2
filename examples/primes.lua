-- Counts the primes below ten million.
local limit, composite, count = 10000000, {}, 0
for n = 1, limit do composite[n] = false end
for n = 2, limit do
  if not composite[n] then
    count = count + 1
    for multiple = n * n, limit, n do composite[multiple] = true end
  end
end
print(("%d primes in %.2f s"):format(count, os.clock()))
