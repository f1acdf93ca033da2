-- A float's remainder is exact, whether or not its operands are whole.
local edges = { 0.0, -0.0, 1.0, 3.0, -7.0, 0.5, 1e7, 2^32, 2^53 + 2, 2^62, 2^63, -2^63, 1e300, 12345678901234567.0 }
for _ = 1, 20 do
  for _, a in ipairs(edges) do
    for index = 3, #edges do
      local b = edges[index]
      local expected = math.fmod(a, b)
      if expected ~= 0 and (expected < 0) ~= (b < 0) then expected = expected + b end
      require("check").equal(("%a"):format(a % b), ("%a"):format(expected))
    end
  end
end
