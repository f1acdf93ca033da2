-- A scene of objects with finalizers, and of weak tables. When a collection happens differs between runs, so those are
-- looked at only after full ones, and only once the function that made the objects has returned.
local grammar = {
  small = require("expressions").small,
  late = require("expressions").late,
  rare = { "round == $late", "round > $late", "round % 11 == $small" },
  id = { "round", "round * 7 + $small" },
  fresh = {
    "{ id = $id }", "setmetatable({ id = $id }, Mortal)", "setmetatable({ id = $id }, Plain)",
    "setmetatable({ id = $id, link = @object }, Mortal)", "{ id = $id, link = @object }", "{ @object, id = $id }",
    "setmetatable({ id = $id }, { __gc = Mortal.__gc })", "{ id = $id, get = watch(@object) }",
  },
  object = { "@object", "@object", "$fresh", "$rare and $fresh or @object" },
}

local STATEMENTS = {
  "@object = $object", "@object = $object", "@object.link = $object", "values[round % 5 + 1] = $object",
  "values.last = $object", "keys[@object] = $object", "keys[@object] = round", "both[@object] = @object",
  "sink[round % 3] = $object", "if $rare then sink[$small] = @object end", "if $rare then sink[$small] = nil end",
  "setmetatable(@object, Mortal)", "if $rare then Plain.__gc = Mortal.__gc end", "if $rare then error(@object) end",
  "if $rare then collectgarbage() end", "opaque(round == $late and collectgarbage or pass)", "note(@object.id)",
  "do local it = @object; values[0] = it; collectgarbage('step'); note(values[0] == it) end", "opaque(yield)",
  "for _ = 1, 3 do @object = $fresh end", "coroutine.wrap(function(it) yield(); return it end)(@object)",
}

local SUPPORT = [[
local died, Mortal, Plain = 0, {}, {}
function Mortal.__gc(it) died = died + it.id * 1000 + 1 end
local function weak(mode) return setmetatable({}, { __mode = mode }) end
local keys, values, both = weak("k"), weak("v"), weak("kv")
local function watch(it) return function() return it end end
local function sum(t) local n = 0; for _, it in next, t do n = n + 1 + integer(tonumber(it) or it.id) end; return n end
local function census() for _ = 1, 3 do collectgarbage() end; return died, sum(keys), sum(values), sum(both) end
]]

return function(writer)
  for line in SUPPORT:gmatch("[^\n]+") do writer:line(line) end
  writer:line("local function work()")
  writer:nest({ grammar = grammar }, function()
    writer:line(("local %s = { id = round }"):format(writer:declare("object")))
    for _ = 1, 2 do
      local value = writer:fill("$fresh")
      writer:line(("local %s = %s"):format(writer:declare("object"), value))
      writer:some(STATEMENTS, 1, 4)
    end
  end)
  writer:line("end")
  writer:line("local function step() note((pcall(work))); if round % 20 == 0 then return census() end end")
  writer:each_round("step()")
end
