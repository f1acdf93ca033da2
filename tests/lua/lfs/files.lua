local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

equal(rawget(_G, "lfs"), nil)
local lfs = require "lfs"

local folder = os.tmpname()
os.remove(folder)
equal(lfs.mkdir(folder), true)
returns(function() return lfs.mkdir(folder) end, nil, "File exists", 17)
equal(lfs.chdir(folder), true)
equal(lfs.attributes(lfs.currentdir(), "ino"), lfs.attributes(folder).ino)
returns(function() return lfs.chdir("no") end, nil, "Unable to change working directory to 'no'\nNo such file or directory\n")

io.open("file\xff", "w"):write("12345"):close()
assert(lfs.link("file\xff", "hard") and lfs.link("hard", "soft", true) and lfs.touch("hard", 10, 20))
assert(os.execute("chmod 640 hard"))
local into = {}
equal(lfs.attributes("soft", into), into)
returns(function() return into.mode, into.size, into.nlink, into.access, into.modification, into.permissions end,
  "file", 5, 2, 10, 20, "rw-r-----")
returns(function() return lfs.symlinkattributes("soft", "mode"), lfs.symlinkattributes("soft").target end, "link", "hard")
assert(lfs.touch("hard") and lfs.attributes("hard", "modification") > 20)
returns(function() return lfs.attributes("no") end, nil, "cannot obtain information from file 'no': No such file or directory", 2)
returns(function() return lfs.touch("no") end, nil, "No such file or directory", 2)
returns(function() return lfs.link("hard", "soft") end, nil, "File exists", 17)
fails("invalid attribute name 'x'", lfs.attributes, ".", "x")

returns(function()
  local names = {}
  for name in lfs.dir(".") do names[#names + 1] = name end
  table.sort(names)
  return table.unpack(names)
end, ".", "..", "file\xff", "hard", "soft")
local iterator, listing = lfs.dir(".")
assert(listing:next())
listing:close()
fails("(closed directory)", iterator, listing)
fails("(directory metatable expected, got FILE*)", iterator, io.stdin)
fails("cannot open no: No such file or directory", lfs.dir, "no")

local file = io.open("hard")
returns(function() return lfs.lock(file, "r", 1, 2), lfs.unlock(file) end, true, true)
returns(function() return lfs.lock(file, "w") end, nil, "Bad file descriptor")
returns(function() return lfs.setmode(file, "text") end, true, "binary")
fails("lock: invalid mode", lfs.lock, file, "x")
file:close()
fails("unlock: closed file", lfs.unlock, file)

local lock = assert(lfs.lock_dir(folder))
returns(function() return lfs.lock_dir(folder) end, nil, "File exists")
lock:free()
assert(lfs.lock_dir(folder))
collectgarbage()

returns(function() return lfs.rmdir(folder) end, nil, "Directory not empty", 39)
assert(os.remove("file\xff") and os.remove("hard") and os.remove("soft"))
equal(lfs.rmdir(folder), true)
