local check = require "check"
local equal, fails = check.equal, check.fails

local name = os.tmpname()
io.open(name, "w"):write("1 one\n2 two\n3"):close()

local function gather(...)
  local rows = {}
  for first, second in ... do rows[#rows + 1] = first .. "|" .. tostring(second) end
  return table.concat(rows, ",")
end

check.returns(function() return gather(io.lines(name)) end, "1 one|nil,2 two|nil,3|nil")
check.returns(function() return gather(io.lines(name, "n", "l")) end, "1| one,2| two,3|nil")

local iterator, _, _, file = io.lines(name)
gather(iterator)
equal(io.type(file), "closed file")
fails("file is already closed", iterator)

iterator, _, _, file = io.lines(name)
for _ in iterator, nil, nil, file do break end
equal(io.type(file), "closed file")

file = io.open(name)
equal(gather(file:lines(8)), "1 one\n2 |nil,two\n3|nil")
fails("(invalid format)", file:lines("x"))
fails("bad argument #252 to '?' (too many arguments)", file.lines, file, table.unpack({}, 1, 251))
equal(file:close(), true)

os.remove(name)
fails("No such file or directory", io.lines, name)
