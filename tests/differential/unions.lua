-- A scene of one function whose variables have another type on each path. Its paths meet after branches and in loops of
-- every kind, tangles of `goto`s among them, and numbers that it has compared are copied into those variables.
local grammar = {
  counter = { "n", "m" },
  digit = { "0", "0", "1", "1", "3", "5" },
  num = { "$counter", "$counter", "v", "$digit" },
  holder = { "t", "o", "p" },
  key = { "1", "2", "3", "v % 3 + 1", "n % 3 + 1" },
  variable = { "a", "b", "c" },
  place = { "$variable", "$variable", "$variable", "$holder.x", "$holder.y", "$holder[$key]", "captured", "global" },
  other = { "nil", "false", "true", "'abc'", "0.0", "1.5", "shared", "two" },
  test = {
    "$counter == $digit", "v == $digit", "v ~= $digit", "v > $digit", "$place == $digit", "$place == $other", "$place",
    "(s + v) % 2 == 0",
  },
  value = { "$num", "$num", "$place", "$place", "$other", "($test and $num or $other)", "pass($place)" },
}

local STATEMENTS = {
  "$place = $value", "$place = $value", "$place = $value", "$counter = $num; $variable = $counter",
  "$counter = ($num + $num) % 7", "s = (s * 3 + size($place)) % 1009", "s = (s * 3 + size($place)) % 1009",
  "if $test then s = s + size($place) end", "if $test then $place = $num end", "o, p = p, $holder", "$place = o",
  "o = { $value, $value, $value, x = $value, y = $value }",
}

-- It reads through each kind of object, so a number that is taken for one shows.
local SUPPORT = [[
local shared, captured, t = { x = 1 }, 1, { 1, 2, 3, x = 1, y = 2 }; global = 1
local function two() return 2 end
local function size(y) local kind = type(y); if kind == "string" then return #y + y:byte() end
  if kind == "table" then return y.x == 1 and 7 or 8 elseif kind == "function" then return y() end
  return kind == "number" and math.floor(y) + 11 or y and 4 or 5 end
for _ = 1, 3 do for _, y in ipairs { "abc", shared, two, 1, 1.5, true, false } do size(y) end; size(nil) end
]]

local DEEPEST = 5
local block

local function tangle(writer)
  local labels, fuel = { writer:fresh("l"), writer:fresh("l"), writer:fresh("l") }, writer:fresh("w")
  writer:line(("do local %s = 0"):format(fuel))
  for _, label in ipairs(labels) do
    writer:line(("::%s:: %s = %s + 1"):format(label, fuel, fuel))
    writer:some(STATEMENTS, 0, 2)
    local test = writer:pick { "$test", fuel .. " % 2 == 0", fuel .. " % 3 == 1" }
    local statement, target = writer:pick(STATEMENTS), writer:pick(labels)
    writer:line(("if %s < 7 and %s then %s; goto %s end"):format(fuel, test, statement, target))
  end
  writer:line("end")
end

local function around(...)
  local lines = { ... }
  return function(writer)
    for index, line in ipairs(lines) do
      writer:line(line)
      if index < #lines then block(writer, 1, 3) end
    end
  end
end

local COMPOUNDS = {
  around("if $test then", "end"), around("if $test then", "else", "end"), tangle,
  around("for _ = 1, v % 3 + 1 do", "if $test then break end end"),
  around("do local w = 0; repeat w = w + 1", "until w > 2 or $test end"),
}

function block(writer, fewest, most)
  writer:nest({ grammar = grammar }, function()
    for _ = 1, writer:between(fewest, most) do
      local nests = writer.indent < DEEPEST and writer:one_in(3)
      if nests then writer:pick(COMPOUNDS)(writer) else writer:some(STATEMENTS, 1, 1) end
    end
  end)
end

return function(writer)
  for line in SUPPORT:gmatch("[^\n]+") do writer.lines[#writer.lines + 1] = line end
  writer:line("local function work(v)")
  writer:line("  local a, b, c, n, m, s = nil, v, false, v % 2, 0, 0")
  writer:line("  local o, p = { 1, 2, 3, x = v, y = 1 }, { v, 2, 3, x = 1, y = 2 }")
  block(writer, 3, 7)
  writer:line("  return s, n, m, size(a), size(b), size(c), size(o.x), size(p[1])")
  writer:line("end")
  writer:each_round("work(round % 7)")
end
