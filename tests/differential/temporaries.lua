-- A scene of one small function whose tables and closures are held only by locals, so that they stay virtual. They
-- alias, nest, cross merges and back edges, and escape only on rare paths.
local grammar = {
  small = require("expressions").small,
  late = require("expressions").late,
  field = { "x", "x", "y" },
  rare = { "round == $late", "round > $late", "round % 17 == $small" },
  test = { "@num % 2 == 0", "(round + $small) % 3 == 0", "@point == @point", "@num < @num", "@point.x > 3", "$rare" },
  num = {
    "@num", "@point.$field", "$small", "round",
    branches = {
      "@point.$field", "($num + $num) % 64", "($num - $num)", "($point).$field", "@box.held.$field", "@point:sum()",
      "(@list[$small] or 0)", "(@list[round % 4] or 1)", "#@list", "@counter()", "(@point.extra or 0)",
      "($rare and 0.5 or $num)", "($test and $num or $num)", "select(2, pcall(@counter))", "select('#', unpack(@list))",
    },
  },
  point = {
    "@point", "@point", "new(@num, $small)",
    branches = {
      "new($num, $num)", "($point + $point)", "@box.held", "($test and $point or $point)", "@point:moved($num)",
      "setmetatable({ x = $num, y = $num }, { __index = Point, __add = Point.__add })", "pass($point, $point)",
      "(@point.link or @point)", "(select(round % 2 + 1, $point, $point))",
    },
  },
  box = { "@box", "{ held = $point }", "{ held = $point, $num }" },
  list = { "@list", "{ $num, $num }", "{ $num, $num, $num }", "table.pack($num, $num)", "{ pass($num, $num) }", "{}" },
  counter = { "@counter", "count_from($num)", "watch($point)" },
}

local KINDS = { "num", "point", "point", "point", "box", "list", "counter" }

local STATEMENTS = {
  "@num = $num", "@point = $point", "@point = $point", "@point, @point = @point, $point", "@point.$field = $num",
  "@box = $box", "@box.held = $point", "@list = $list", "@counter = $counter", "@point.extra = $num",
  "@point.extra = nil", "@point.link = @point", "@list[1] = $num", "total = total * 3 % 1021 + $num",
  "total = total * 3 % 1021 + $num", "for _, item in ipairs(@list) do total = total + item end",
  "if $test then return total end", "if $rare then sink[1] = @point end",
  "if $rare then @point = sink[1] or @point end", "if $rare then note_table(@box) end",
  "if $rare then table.insert(@list, 7) end", "if $rare then error(@point) end",
  "if $rare then Point.extra = round end", "opaque(round == $late and collectgarbage or pass)", "opaque(pass)",
  "opaque(yield)", "opaque(round == $late and inspect or pass)", "if $rare then note_locals() end",
}

local function declare(writer, kind, value)
  value = writer:fill(value or "$" .. kind)
  writer:line(("local %s = %s"):format(writer:declare(kind), value))
end

local function block(writer, most)
  local function inner(head, tail)
    writer:line(head)
    writer:nest({}, function() block(writer, 3) end)
    if tail then writer:line(tail) end
  end
  for _ = 1, writer:between(most // 2, most) do
    local choice, name = writer.indent < 5 and writer:between(1, 16) or 16, writer:fresh("i")
    if choice == 1 then
      inner("if $test then", "end")
    elseif choice == 2 then
      inner("if $test then")
      inner("else", "end")
    elseif choice == 3 then
      inner("for _ = 1, round % 3 + $small // 2 do", writer:one_in(2) and "end" or "if $test then break end end")
    elseif choice == 4 then
      writer:line(("local %s = 0"):format(name))
      writer:line(("if $test then goto %s_b end"):format(name))
      inner(("::%s_a:: do"):format(name), "end")
      inner(("::%s_b:: do"):format(name), "end")
      writer:line(("%s = %s + 1; if %s < 3 and $test then goto %s_%s end"):format(name, name, name, name,
        writer:pick { "a", "b" }))
    elseif choice <= 7 then
      declare(writer, writer:pick(KINDS))
    else
      writer:line(writer:pick(STATEMENTS))
    end
  end
end

-- `inspect` changes the tables in the locals of `work`.
local SUPPORT = [[
local Point, unpack = {}, table.unpack; Point.__index = Point
local function new(x, y) return setmetatable({ x = x, y = y }, Point) end
function Point.__add(a, b) return new((a.x + b.x) % 64, a.y - b.y) end
function Point:sum() return self.x + self.y end
function Point:moved(by) self.x = (self.x + by) % 64; return self end
local function count_from(at) return function() at = at + 1; return at end end
local function watch(point) return function() return point.y end end
local function inspect() for i = 1, 7 do local _, t = debug.getlocal(3, i); if getmetatable(t) then t.x = i end end end
]]

return function(writer)
  for line in SUPPORT:gmatch("[^\n]+") do writer:line(line) end
  writer:line("local function work()")
  writer:nest({ grammar = grammar }, function()
    writer:line("local total = 0")
    declare(writer, "num", "round")
    declare(writer, "point", "new(round, 2)")
    declare(writer, "point", "new(1, @num)")
    declare(writer, "box", "{ held = @point }")
    declare(writer, "list", "{ 1, @num }")
    declare(writer, "counter", "count_from(@num)")
    local is_looped = writer:one_in(2)
    writer:line(is_looped and "for _ = 1, 5 do" or "do")
    writer:nest({}, function() block(writer, 10) end)
    writer:line("end")
    writer:line("return total, @point.x, @point.y, @box.held == @point, @box.held.x, @list[1], @counter()")
  end)
  writer:line("end")
  writer:each_round("pcall(work)")
  writer:line("note_table(sink[1] or {})")
end
