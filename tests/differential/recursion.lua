-- A scene of a small branching recursion, whose base case is inlined apart from the rest.
local grammar = {
  small = require("expressions").small,
  late = require("expressions").late,
  rare = { "round == $late", "round > $late", "round % 13 == $small" },
  base = {
    "n < 2", "n < 2", "n <= 0", "not (n > 1)", "n < floor", "n - 1 < 1", "n < 1 or a == $small", "n * 2 <= 3",
    "type(n) ~= 'number' or n < 2", "n // 2 <= 0",
  },
  value = {
    "n", "a", "$small", "calls", "floor",
    branches = { "n", "($value + $value)", "($value * $value % 97)", "($rare and 0.5 or $value)", "box.x", "- $value" },
  },
  less = { "n - 1", "n - 1", "n - 2", "n - 2", "n // 2 - 1", "n - step" },
  call = { "walk($less, $value)", "walk($less, a)", "walk($less, a)", "other($less, $value)", "box.walk($less, a)" },
  depth = { "4", "5", "round % 6", "$rare and 4.5 or 4", "$rare and '3' or 3", "$rare and 0.0 or 5" },
}

local EFFECTS = {
  "calls = calls + 1", "box.x = $value % 11", "a = $value", "local _ = { n }",
  "if $rare and n == 1 then error('deep', $small // 2) end", "if $rare and n == 0 then note_own(debug.traceback()) end",
  "if $rare and n == 1 then yield(n) end", "if $rare then floor = 2 + round % 2 end", "if $rare then step = 1.5 end",
  "if $rare and n == 0 then note_locals() end", "if $rare then other = function(m) return m end end",
  "if $rare then box.walk = math.max end",
}

local BASES = { "return $value", "return n", "return 1", "return $value, $value", "return", "return pass($value)" }

local RESTS = {
  "return $call + $call", "return $call + $call", "return ($call or 0) - ($call or 1)", "return $value, $call, $call",
  "local first = $call; return $call, first", "$call; return $call",
  "local sum = 0; for _ = 1, 2 do sum = sum + ($call or 0) end; return sum",
}

return function(writer)
  writer:nest({ grammar = grammar }, function()
    writer:line("local calls, floor, step, box, other = 0, 2, 1, { x = 1 }, nil")
    writer:line("local function walk(n, a)")
    writer:nest({}, function()
      writer:some(EFFECTS, 0, 1)
      writer:line("if $base then")
      writer:nest({}, function()
        writer:some(EFFECTS, 0, 2)
        writer:some(BASES, 1, 1)
      end)
      writer:line("end")
      writer:some(EFFECTS, 0, 1)
      writer:some(RESTS, 1, 1)
    end)
    writer:line("end")
    writer:line("other, box.walk = walk, walk")
    writer:each_round("calls, pcall(walk, $depth, round % 3)")
  end)
end
