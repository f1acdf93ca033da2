-- Multiplies matrices that are tables of rows.
local function matrix(size, element)
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = element(i, j) end
    rows[i] = row
  end
  return rows
end

local function product(a, b)
  return matrix(#a, function(i, j)
    local sum, row = 0.0, a[i]
    for k = 1, #row do sum = sum + row[k] * b[k][j] end
    return sum
  end)
end

local a = matrix(160, function(i, j) return ((i * j) % 7 - 3) / 16 end)
local b = a
for _ = 1, 60 do b = product(b, a) end
print(("%.6e"):format(b[5][9]))
