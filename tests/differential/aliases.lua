-- A scene of one small function whose arguments are sometimes the same tables, and whose callees change what it has
-- read. Its numbers are those at the edges of arithmetic.
local grammar = {
  small = require("expressions").small,
  late = require("expressions").late,
  rare = { "round == $late", "round > $late", "round % 9 == $small" },
  record = { "a", "b", "a", "b", "shared", "a.link" },
  list = { "xs", "ys" },
  index = { "1", "2", "round % 3 + 1", "#$list" },
  place = { "$record.x", "$record.x", "$record.y", "$list[$index]", "$list[$index]", "captured", "global" },
  edge = { "0.0", "-0.0", "0", "1", "-1", "1.0", "2", "0.5", "math.mininteger", "math.maxinteger", "(1/0)" },
  -- The reference makes `z - 0` an addition, which loses the sign of a zero.
  operation = function(writer) return (writer:fill("z $operator $edge"):gsub("%- 0$", "- 0.0")) end,
  operator = { "+", "+", "-", "*", "/", "//", "%" },
  compare = { "<", "<=", "==", "~=", ">", ">=" },
  num = {
    "$place", "$place", "round", "Class.scale", "a.scale",
    branches = {
      "$place", "($num + $place) % 97", "($operation)", "($edge $operator z)", "(- z)",
      "($num $compare $place and 1 or 2)", "(not (z $compare $edge) and 3 or 4)",
    },
  },
  change = {
    "shared.x = round", "captured = round", "global = round", "Class.scale = round", "lists[1][1] = round",
    "records[2].y = round", "lists[1][#lists[1] + 1] = 1",
  },
}

local STATEMENTS = {
  "$place = $num", "$place = $num", "$place = $place + 1", "note($num)", "note($num)", "$place, $place = $num, $num",
  "note($record.x); $record.x = round + $small; note($record.x)",
  "note($list[1]); $list[$index] = $num; note($list[1])",
  "note($num); opaque(function() if $rare then $change end end); note($num + Class.scale)", "a, b = b, a",
  "for _ = 1, 3 do note($place); $place = $place + 1 end", "for _ = 1, 4 do $record.x = $record.x + 1; note(a.x) end",
  "for i = 1, 3 do $list[i] = $list[1] + i; note($list[1]) end", "if $rare then $change end",
}

local SUPPORT = [[
local Class, captured = { scale = 2 }, 1; Class.__index, global = Class, 1
local records, lists = {}, { { 1, 2, 3 }, { 4, 5, 6 } }
local edges = { 0.0, -0.0, 1.5, -1 / 0, 0 / 0, 0, -1, math.mininteger }
for i = 1, 3 do records[i] = setmetatable({ x = i, y = 0 }, Class) end
for i = 1, 3 do records[i].link = records[i % 2 + 1] end
local shared = records[1]
]]

return function(writer)
  for line in SUPPORT:gmatch("[^\n]+") do writer:line(line) end
  writer:line("local function work(a, b, xs, ys, z)")
  writer:nest({ grammar = grammar }, function() writer:some(STATEMENTS, 2, 5) end)
  writer:line("end")
  writer:each_round("pcall(work, records[round % 3 + 1], records[round % 2 + 1], lists[round % 2 + 1], lists[1], "
    .. "edges[round % (round > $late and 8 or 5) + 1]), shared.x, captured")
end
