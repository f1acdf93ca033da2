local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

equal(package.config, "/\n;\n?\n!\n-\n")
returns(function() return require "string" end, string)

local stem, files = os.tmpname(), {}
local function save(suffix, text)
  files[#files + 1] = stem .. suffix
  io.open(stem .. suffix, "w"):write(text):close()
end
package.path, package.cpath = stem .. "?.lua", stem .. "?.so"

save("named.lua", "return { ... }")
local module, file = require "named"
returns(function() return module[1], module[2], file end, "named", stem .. "named.lua", stem .. "named.lua")
returns(function() return require "named" end, module)
save("silent.lua", "")
equal(require "silent", true)
save("registers.lua", "package.loaded[...] = 5")
equal(require "registers", 5)
save("broken.lua", "?")
fails(("error loading module 'broken' from file '%sbroken.lua':\n\t"):format(stem), require, "broken")
save("yields.lua", "coroutine.yield()")
fails("attempt to yield across a C-call boundary", function() coroutine.wrap(require)("yields") end)

package.preload.early = function() return false end
returns(function() return require "early" end, false, ":preload:")
returns(function() return pcall(require, "a.b") end, false, (([[
module 'a.b' not found:
	no field package.preload['a.b']
	no file '@a/b.lua'
	no file '@a/b.so'
	no file '@a.so']]):gsub("@", stem)))

table.insert(package.searchers, function(name) return function(_, data) return data end, name .. "!" end)
equal(require "custom", "custom!")

returns(function() return package.searchpath("named", "none/?;" .. package.path) end, stem .. "named.lua")
returns(function() return package.searchpath("a-b.c", "?;?/?", "-", "+") end,
  nil, "no file 'a+b.c'\n\tno file 'a+b.c/a+b.c'")
returns(function() return package.searchpath("a.b", "?", "") end, nil, "no file 'a.b'")

save("native.so", "")
fails("it is a C module, and Trufa loads only Lua modules", require, "native")
returns(function() return package.loadlib("x", "*") end,
  nil, "dynamic libraries not enabled; check your Lua installation", "absent")

package.path = nil
fails("'package.path' must be a string", require, "other")
package.searchers = nil
fails("'package.searchers' must be a table", require, "other")
fails("bad argument #1 to 'require' (string expected, got no value)", require)

for _, name in ipairs(files) do os.remove(name) end
os.remove(stem)
