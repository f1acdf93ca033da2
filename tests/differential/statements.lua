-- Statements. A writer's `weight` estimates how often the current one runs in a round, which bounds loops and calls.
local statements = {}

local ORDINARY = {
  "note($any)", "note($num)", "note_all($values)", "@num = $num", "@num = @num + $num", "@int = $int", "@any = $any",
  "@string = $string", "@object = $object", "@object.$field = $any", "@object.$field = $num", "@object[$key] = $any",
  "@object.x = number(@object.x) + 1", "@num, @any = $num, $any", "@object.$field, @any = $values", "note_all($call)",
  "do local list, item = @list, $int; if #list < 12 then list[#list + 1] = item end end", "table.remove(@list)",
  "do local list, item = @list, $num; if #list < 12 then table.insert(list, #list // 2 + 1, item) end end",
  "do local list, item = @list, $num; if #list > 0 then list[@int % #list + 1] = item end end",
  "do local list = @list; list[#list] = nil end", "@list = $list", "note_table(@object)", "@object.$field = nil",
  "note_all(pcall(function(a, b) return a + b, a < b end, $num, $any))", "@any = yield($values)",
}

local SURPRISES = {
  "@any = $odd", "@num = 0.5", "@num = $int", "@int = math.maxinteger", "@object.$field = $odd", "@object[$key] = nil",
  "sink[$small] = @object", "sink.list = @list", "sink.leaf = @leaf", "@object = sink[$small] or @object",
  "@leaf = sink.leaf or @leaf", "@class.$method = @leaf", "@object.$method = @leaf", "@class.$field = $any",
  "@class.$field = nil", "Derived.$method = nil", "setmetatable(@object, @class)", "Derived.__index = @class",
  "setmetatable(@object, { __index = function(_, key) return Base[key] end })", "setmetatable(Derived, @base)",
  "@class.__newindex = function(t, key, value) note(key); rawset(t, key, value) end", "@class.__newindex = nil",
  "@class.__newindex = {}", "rawset(@class, '$field', $any)", "@class.__eq = $handler", "@class.__add = $handler",
  "@class.__lt = $handler", "getmetatable(@object).__index = @base", "rawset(@object, $key, $any)",
  "for i = 1, 70 do @object['f' .. i] = i end", "for i = 40, 0, -1 do @object[i] = { i } end",
  "do local t = @object; for key in next, t do t[key] = nil end end", "collectgarbage()", "collectgarbage('step')",
  "error($string)", "error(@object)", "note(@any + @object.$field)", "note(@any.x)", "note_all(yield($values))",
  "@object = setmetatable({ x = @object }, @class)", "table.move(@object, 1, 4, 2)", "note_table(@list)",
  "do local t = @object; local mt = getmetatable(t); setmetatable(t, nil); note(t.x); setmetatable(t, mt) end",
  "spy('l')", "spy('cr')", "spy('', $small + 1)", "note_locals()", "note_own(debug.traceback())",
}

local DEEPEST_INDENT = 6
local HEAVIEST = 16

local compound = {}

function statements.block(writer, most)
  for _ = 1, writer:between(1, most) do
    local choice = writer:between(1, 10)
    if choice <= 3 and writer.indent < DEEPEST_INDENT and writer.fuel > 0 then
      writer.fuel = writer.fuel - 1
      writer:pick(compound)(writer)
    elseif choice <= 5 then
      statements.declare(writer, writer:pick { "int", "num", "any", "object", "object", "list", "string" })
    elseif choice <= 7 then
      writer:line("if $rare then " .. writer:pick(SURPRISES) .. " end")
    else
      writer:line(writer:pick(ORDINARY))
    end
  end
end

function statements.declare(writer, kind)
  local value = writer:expression(kind)
  writer:line(("local %s = %s"):format(writer:declare(kind), value))
end

-- `parameters` are kinds. `finish` writes what follows the body.
local function define(writer, head, parameters, changes, finish)
  local names = {}
  for index in ipairs(parameters) do names[index] = writer:fresh("p") end
  changes.is_vararg, changes.exits = writer:one_in(2), { "return $num, $values", "return $call", "return" }
  writer:line(("%s(%s%s)"):format(head, table.concat(names, ", "), changes.is_vararg and ", ..." or ""))
  writer:nest(changes, function()
    for index, kind in ipairs(parameters) do writer:declare(kind, names[index]) end
    statements.block(writer, changes.is_leaf and 2 or 5)
    writer:line(finish or writer:pick { "return $num", "return $call", "return $values", "return $any, $object" })
  end)
  writer:line("end")
end

function statements.leaf(writer)
  local name = writer:fresh("leaf")
  define(writer, "local function " .. name, { "object", "num" }, { is_leaf = true, may_call = false, weight = 8 })
  return writer:declare("leaf", name)
end

function statements.routine(writer)
  local name = writer:fresh("routine")
  define(writer, "local function " .. name, { "num", "object", "any" }, { weight = 2 })
  return writer:declare("routine", name)
end

local function scope(writer, exit, weight, variables)
  local exits = { exit or writer.exits[1], table.unpack(writer.exits) }
  writer:nest({ exits = exits, weight = writer.weight * (weight or 1) }, function()
    for _, variable in ipairs(variables or {}) do writer:declare(variable[1], variable[2]) end
    statements.block(writer, 4)
  end)
end

local function add(generate) compound[#compound + 1] = generate end

-- `generate` is given a fresh name, and writes a loop of a few iterations.
local function add_loop(generate)
  add(function(writer)
    if writer.weight <= HEAVIEST then generate(writer, writer:fresh("i")) end
  end)
end

for _, test in ipairs { "$test", "$test", "$rare" } do
  add(function(writer)
    writer:line("if " .. test .. " then")
    scope(writer)
    if writer:one_in(2) then
      writer:line(writer:pick { "else", "elseif $test then" })
      scope(writer)
    end
    writer:line("end")
  end)
  add(function(writer) writer:line(("if %s then %s end"):format(test, writer:pick(writer.exits))) end)
end

for _, header in ipairs {
  { "= 1, 4", "int" }, { "= $int % 5, 0, -1", "int" }, { "= $rare and 0.5 or 1, 3", "num" },
  { ", _ in ipairs(@list)", "int" }, { "in upto(3)", "int" }, { "in upto(2), nil, nil, closer($any)", "int" },
} do
  add_loop(function(writer, name)
    writer:line(("for %s %s do"):format(name, header[1]))
    scope(writer, "break", 4, { { header[2], name } })
    writer:line("end")
  end)
end

add_loop(function(writer, name)
  local is_while = writer:one_in(2)
  writer:line(("local %s = 0"):format(name))
  writer:line(is_while and ("while %s < 3 do"):format(name) or "repeat")
  writer:line(("  %s = %s + 1"):format(name, name))
  scope(writer, "break", 3)
  writer:line(is_while and "end" or ("until %s > 3 or $test"):format(name))
end)

-- Labels between blocks, any of which may jump to any label while a counter lasts.
add_loop(function(writer, name)
  local count = writer:between(1, 3)
  local function jump() return ("%s = %s + 1; if %s < 4 then goto %s_%d end"):format(name, name, name, name,
    writer:between(1, count)) end
  writer:line(("local %s = 0"):format(name))
  writer:line("if $test then " .. jump() .. " end")
  for label = 1, count do
    writer:line(("::%s_%d:: do"):format(name, label))
    scope(writer, jump(), 4)
    writer:line("end")
    writer:line("if $test then " .. jump() .. " end")
  end
end)

add(function(writer)
  local label = writer:fresh("skip")
  writer:line("do")
  scope(writer, "goto " .. label)
  writer:line("end ::" .. label .. "::")
end)

add(function(writer)
  writer:line("do local _ <close> = " .. writer:pick { "closer($any)", "$rare and closer($any) or nil" })
  scope(writer)
  writer:line("end")
end)

add(function(writer)
  local name = writer:fresh("body")
  define(writer, "local function " .. name, { "num", "object" }, {})
  writer:line(writer:pick {
    "note_all(pcall(%s, $num, $object, $values))", "note_all(xpcall(%s, pass, $num, $object))",
    "drive(%s, $num, $object, $values)", "@any, @any = %s($num, $object)",
  }:format(name))
end)

add(function(writer)
  if not writer.is_leaf then statements.leaf(writer) end
end)

add(function(writer)
  local name = writer:fresh("again")
  writer:line(("local function %s(left, sum, ...) if left <= 0 then return sum, ... end return %s end"):format(name,
    writer:pick { "%s(left - 1, sum + @num, ...)", "(%s(left - 1, sum * 2, left))", "%s(left - 1, sum, left, ...)" }
    :format(name)))
  writer:line(("note_all(%s($rare and 30 or 3, $num))"):format(name))
end)

return statements
