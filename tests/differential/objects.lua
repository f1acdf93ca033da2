-- A scene of functions that share objects, classes and variables of every kind, and change them under each other.
local statements = require("statements")

-- Each kind starts as a local, a global and a field, all of which the scene's functions share.
local function declare_state(writer)
  writer:line("local Base, Other = { x = 1, w = 4 }, { y = 2.5 }")
  writer:line("local Derived = setmetatable({ z = 3 }, Base)")
  writer:line("Base.__index, Other.__index, Derived.__index = Base, Other, Derived")
  writer:line("function Base:m(n) return n, self.x end; function Base:n() return self.y end")
  writer:line("Other.m, Other.n = Base.n, Base.m")
  for _, class in ipairs { "Base", "Other", "Derived" } do writer:declare("class", class) end
  for _, class in ipairs { "Base", "Other" } do writer:declare("base", class) end
  writer:line("local state = {}")
  for _, start in ipairs {
    { "int", "$small" }, { "num", "$small" }, { "any", "$small" }, { "string", "'s'" }, { "list", "{ 1, 2, 3 }" },
    { "object", "setmetatable({ x = 1, y = 2 }, @class)" }, { "leaf", "Base.$method" },
  } do
    for _, home in ipairs { "", "state.", "local " } do
      local name = home .. writer:fresh(start[1])
      writer:line(name .. " = " .. start[2])
      writer:declare(start[1], (name:gsub("local ", "")))
    end
  end
end

-- The rounds are one loop, which is entered again after an error.
return function(writer)
  declare_state(writer)
  for _ = 1, writer:between(0, 2) do writer:line(("@class.$method = %s"):format(statements.leaf(writer))) end
  for _ = 1, writer:between(1, 2) do
    statements.routine(writer)
    writer.may_call = true
  end
  writer:line("local function run(...)")
  writer:nest({ is_vararg = true, fuel = 5 }, function()
    for _, kind in ipairs { "int", "num", "any", "object" } do
      writer:line(("local my_%s = @%s"):format(kind, kind))
      writer:declare(kind, "my_" .. kind)
    end
    writer:line(("for now = round + 1, %d do"):format(writer.rounds))
    writer:nest({ exits = { "return $values" } }, function()
      writer:line("round = now")
      writer:line("note_all(@routine($num, $object, $values))")
      statements.block(writer, 6)
    end)
    writer:line("end")
    writer:line("return my_int, my_num, my_any, my_object.x")
  end)
  writer:line("end")
  local start = writer:pick { "note_all(pcall(run, 1, 2))", "drive(run, round)" }
  writer:line(("while round < %d do %s end"):format(writer.rounds, start))
  writer:line("for i = 0, 6 do note_table(sink[i] or sink.list or state) end")
end
