local check = require "check"
local returns, fails = check.returns, check.fails

local function read(text, ...)
  local file <close> = io.tmpfile()
  file:write(text):seek("set")
  return file:read(...)
end

returns(function() return read("a\nb") end, "a")
returns(function() return read("a\r\n\n\0\xff\nz", "l", "*l", "L", "L", "l", "a") end, "a\r", "", "\0\xff\n", "z", nil)
returns(function() return read("abc", 0, 2, 5, "a", 0) end, "", "ab", "c", "", nil)
returns(function() return read(" 1\n-0x1F\t.5e1 0x.8p1 5.,", "n", "n", "n", "n", "n", "a") end, 1, -31, 5.0, 1.0, 5.0, ",")
for _, text in ipairs { "", "x", "-", "0x", "1e", ".", "\xef\xbb\xbf1", ("1"):rep(201) } do
  returns(function() return read(text, "n", "a") end, nil)
end

local long = ("0123456789"):rep(10000)
returns(function() return read(long .. "\n" .. long .. long, "l", #long, "a") end, long, long, long)

fails("bad argument #1 to 'read' (invalid format)", read, "", "x")
fails("(string expected, got table)", read, "", {})
fails("(number has no integer representation)", read, "", 1.5)
fails("not enough memory", read, "", -1)

returns(function() return io.stdout:read() end, nil, "Bad file descriptor", 9)
local folder <close> = assert(io.open("."))
returns(function() return folder:read("a") end, nil, "Is a directory", 21)
fails("Is a directory", folder:lines())
