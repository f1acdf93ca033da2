local check = require "check"
local smallest, largest, nan = math.mininteger, math.maxinteger, 0 / 0

-- One node meets each row in turn, so it changes its cases on the way.
local function cases(expression, rows)
  local apply = load("local a, b = ... return " .. expression)
  for _, row in ipairs(rows) do check.returns(function() return apply(row[1], row[2]) end, row[3]) end
  return apply
end

cases("a + b", { { 1, 2, 3 }, { largest, 1, smallest }, { 1, 0.5, 1.5 }, { 0.5, 0.5, 1.0 }, { "1", "0x10", 17 } })
cases("a - b", { { 1, 2, -1 }, { smallest, 1, largest }, { 0.5, 1, -0.5 }, { "1.0", 1, 0.0 } })
cases("a * b", { { 3, 4, 12 }, { largest, 2, -2 }, { 0.5, 4, 2.0 }, { 1 / 0, 0, nan } })
cases("a / b", { { 4, 2, 2.0 }, { 1, 0, 1 / 0 }, { 1, -0.0, -1 / 0 }, { 0, 0, nan } })
cases("a ^ b", { { 2, 10, 1024.0 }, { 4, 0.5, 2.0 }, { 2, -1, 0.5 }, { nan, 0, 1.0 } })
local floor_divide = cases("a // b",
  { { 7, 2, 3 }, { -7, 2, -4 }, { 7, -2, -4 }, { smallest, -1, smallest }, { -7.5, 2, -4.0 }, { 1.0, 0, 1 / 0 } })
local modulo = cases("a % b", { { 7, 3, 1 }, { -7, 3, 2 }, { 7, -3, -2 }, { smallest, -1, 0 }, { -0.5, 2, 1.5 },
  { 1, -1 / 0, -1 / 0 }, { 1, 1 / 0, 1.0 }, { 1.0, 0, nan } })
check.fails("attempt to perform 'n%0'", modulo, 1, 0)
check.fails("attempt to divide by zero", floor_divide, 1, 0)
cases("-a", { { 1, nil, -1 }, { smallest, nil, smallest }, { 0.5, nil, -0.5 }, { "2", nil, -2 } })

local bit_and = cases("a & b", { { 12, 10, 8 }, { -1, 2.0 ^ 53, 1 << 53 } })
check.fails("has no integer representation", bit_and, 0.5, 1)
cases("a | b", { { 12, 10, 14 }, { 1.0, 2.0, 3 } })
cases("a ~ b", { { 12, 10, 6 }, { -1, 0, -1 } })
cases("~a", { { 0, nil, -1 }, { 1.0, nil, -2 } })
cases("a << b", { { 1, 4, 16 }, { 1, 63, smallest }, { 1, 64, 0 }, { -1, -1, largest }, { 1, smallest, 0 } })
cases("a >> b", { { 16, 4, 1 }, { -1, 1, largest }, { -1, 64, 0 }, { 1, -1, 2 }, { 1, smallest, 0 } })

local long = ("x"):rep(100)
cases("a == b", { { 1, 1, true }, { 1, 1.0, true }, { largest, 2.0 ^ 63, false }, { nan, nan, false },
  { 0.0, -0.0, true }, { "1", 1, false }, { long .. "y", long .. "y", true }, { {}, {}, false },
  { nil, false, false } })
cases("a ~= b", { { 1, 2, true }, { nan, nan, true }, { nil, nil, false } })
cases("a < b", { { 1, 2, true }, { largest, 2.0 ^ 63, true }, { 2.0 ^ 53, (1 << 53) + 1, true }, { nan, 1, false },
  { "a", "b", true }, { "a", "a\0", true } })
cases("a <= b", { { 2, 2, true }, { smallest, -2.0 ^ 63, true }, { 1, nan, false }, { "b", "a", false } })
cases("a > b", { { 2, 1, true }, { nan, 1, false } })
cases("a >= b", { { 1, 2, false }, { 1.0, 1, true }, { nan, nan, false } })

cases("a and b", { { 0, 2, 2 }, { false, 2, false }, { nil, 2, nil } })
cases("a or b", { { 0, 2, 0 }, { false, nil, nil }, { nil, 2, 2 } })
cases("not a", { { 0, nil, false }, { false, nil, true }, { nil, nil, true } })
cases("a .. b", { { "a", "b", "ab" }, { 1, 2, "12" }, { 1.0, "", "1.0" }, { 2 ^ 63, -0.0, "9.2233720368548e+18-0.0" } })
cases("#a", { { "abc", nil, 3 }, { { 1, 2 }, nil, 2 }, { { 1, nil, 3 }, nil, 3 } })

-- Precedence.
cases("-a ^ b + a ^ -b ^ a", { { 2, 2, -3.9375 } })
cases("a | b ~ a & b << 1 + a * b % 2", { { 1, 6, 7 } })
cases("not a == b or a .. b < b .. a and -a", { { 1, 2, -1 } })
