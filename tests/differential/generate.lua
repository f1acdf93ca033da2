-- Usage: generate.lua FIRST LAST. Prints a file with a program for each seed. Each warms up and is then surprised.
local folder = arg[0]:match("^(.-)[^/]*$")
package.path = folder .. "?.lua"
local Writer, expressions = require("writer"), require("expressions")
local first, last = math.tointeger(arg[1]), math.tointeger(arg[2])
assert(first and last, "usage: generate.lua FIRST LAST")

local SCENES = {
  "objects", "temporaries", "aliases", "recursion", "objects", "temporaries", "aliases", "texts", "mortals",
  "unions", "unions",
}

io.write(assert(io.open(folder .. "prelude.lua")):read("a"))
for seed = first, last do
  local writer, scene = Writer.new(seed, expressions), require(SCENES[seed % #SCENES + 1])
  writer:line(("program(%d, function()"):format(seed))
  local start = { rounds = writer:pick { 40, 60, 150 }, weight = 1, fuel = 5, may_call = false }
  writer:nest(start, function() scene(writer) end)
  writer:line("end)")
  io.write(table.concat(writer.lines, "\n"), "\n")
end
