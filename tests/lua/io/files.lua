local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

local name = os.tmpname()
local function contents()
  local file <close> = assert(io.open(name, "rb"))
  return file:read("a")
end

local file = assert(io.open(name, "w"))
equal(file:write("a", 1, 2.0, 0.5), file)
equal(contents(), "")
assert(file:flush())
equal(contents(), "a120.5")
fails("(string expected, got table)", file.write, file, {})
assert(tostring(file):find("^file %(0x%x+%)$"))
equal(io.type(file), "file")
equal(file:close(), true)
returns(function() return io.type(file), tostring(file), io.type({}) end, "closed file", "file (closed)", nil)
for _, method in ipairs { "close", "flush", "lines", "read", "seek", "setvbuf", "write" } do
  fails("attempt to use a closed file", file[method], file)
  fails("(FILE* expected, got number)", file[method], 1)
end
fails("bad argument #1 to 'io.type' (value expected)", io.type)

do
  local file <close> = assert(io.open(name, "r+"))
  equal(file:read(1), "a")
  equal(file:seek(), 1)
  file:write("XY")
  equal(file:read(1), "0")
  equal(file:seek("cur", -2), 2)
  equal(file:read(1), "Y")
  equal(file:seek("end", -1), 5)
  returns(function() return file:seek("set", -1) end, nil, "Invalid argument", 22)
  fails("(invalid option 'x')", file.seek, file, "x")
end
do
  local file <close> = assert(io.open(name, "a+"))
  equal(file:read(2), "aX")
  file:seek("set")
  file:write("!")
end
equal(contents(), "aXY0.5!")
do
  local file <close> = assert(io.open(name, "a"))
  equal(file:seek(), 7)
  local reader <close> = assert(io.open(name))
  returns(function() return reader:write("x") end, nil, "Bad file descriptor", 9)
end
do
  local file <close> = assert(io.open(name, "w+b"))
  equal(file:setvbuf("line"), true)
  file:write("a\nb")
  equal(contents(), "a\n")
  file:setvbuf("no")
  file:write("c")
  equal(contents(), "a\nbc")
  fails("(invalid option 'x')", file.setvbuf, file, "x")
end

io.open(name, "w"):write("forgotten")
collectgarbage()
equal(contents(), "forgotten")

io.output(name)
io.write("one\n", 2)
assert(io.flush())
equal(io.close(), true)
fails("default output file is closed", io.write, "x")
fails("attempt to use a closed file", io.close)
equal(io.output(io.stdout), io.stdout)
equal(io.input(name), io.input())
equal(io.read(), "one")
equal(io.lines(nil, "n")(), 2)
io.input():close()
fails("default input file is closed", io.read)
fails("(FILE* expected, got table)", io.input, {})
returns(function() return io.stdout:close() end, nil, "cannot close standard file")

for _, mode in ipairs { "", "x", "rw", "rb+", "+" } do
  fails("bad argument #2 to 'io.open' (invalid mode)", io.open, name, mode)
end
os.remove(name)
returns(function() return io.open(name .. "\xff") end, nil, name .. "\xff: No such file or directory", 2)
fails("cannot open file '" .. name .. "' (No such file or directory)", io.input, name)
