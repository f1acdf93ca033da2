-- Each limit in docs/compatibility.md: the most that works, one more, and far more.
local check = require "check"

-- `try` is given a size, and must succeed up to `most`.
local function limit(most, message, try, far)
  try(most)
  for _, size in ipairs { most + 1, far or 100 * most } do
    local ok, problem = pcall(try, size)
    assert(not ok and problem:find(message, 1, true), ("size %d: %s"):format(size, problem))
  end
end

local function numbered(format, count, separator)
  local items = {}
  for index = 1, count do items[index] = format:gsub("#", index) end
  return table.concat(items, separator)
end

local function run(...) return assert(load(table.concat { ... }))() end

limit(198, "C stack overflow", function(size) run(("do "):rep(size), ("end "):rep(size)) end)
limit(197, "C stack overflow", function(size) run("return ", ("("):rep(size), "1", (")"):rep(size)) end)
limit(200, "too many local variables", function(size) run(("local a "):rep(size)) end)
limit(255, "too many upvalues", function(size)
  local sum = numbered("a#", 150, "+") .. "+" .. numbered("b#", size - 150, "+")
  run("local ", numbered("a#", 150, ","), " return function() local ", numbered("b#", size - 150, ","),
    " return function() return ", sum, " end end")
end, 350)
limit(254, "too many registers", function(size) run("return 0", (", 0"):rep(size - 1)) end)
limit(32767, "too many labels/gotos", function(size) run(numbered("::l#:: type(0)", size, " ")) end, 100000)
limit(32767, "too many labels/gotos", function(size) run(("goto last "):rep(size), "::last::") end, 100000)

-- `limit` has a `pcall` of its own, and the command line another.
local function nested(size, wrap)
  if size > 0 then assert(wrap(nested, size - 1, wrap)) end
  return true
end
local function resume(body, ...) return coroutine.resume(coroutine.create(body), ...) end
local function substitute(body, size, wrap) return ("a"):gsub("a", function() body(size, wrap) end) end
for _, wrap in ipairs { pcall, resume, substitute } do
  nested(195, wrap)
  check.fails("stack overflow", nested, 201, wrap)
  check.fails("stack overflow", nested, 1e9, wrap)
end

local function descend(depth) return depth == 0 and 0 or 1 + descend(depth - 1) end
check.equal(descend(150000), 150000)
assert(select(2, pcall(descend, -1)):find("stack overflow"))

check.equal(select("#", table.unpack({}, 1, 999998)), 999998)
limit(999999, "too many results", function(size) table.unpack({}, 1, size) end, 1 << 40)
local function grow(...) return grow(0, ...) end
assert(select(2, pcall(grow, table.unpack({}, 1, 999990))):find("stack overflow"))

for event, use in pairs { __index = function(t) return t.x end, __newindex = function(t) t.x = 1 end } do
  limit(2000, "chain too long", function(size)
    local chain = { x = 0 }
    for _ = 2, size do chain = setmetatable({}, { [event] = chain }) end
    use(chain)
  end, 20000)
end

check.fails("resulting string too large", string.rep, "x", 1 << 31)
check.fails("resulting string too large", string.rep, "x", math.maxinteger, "y")
limit((1 << 31) - 1, "too large", function(size)
  check.equal(string.packsize(("c%dc%d"):format(size // 2, size - size // 2)), size)
end, 4000000000)

limit((1 << 31) - 2, "array too big", function(size)
  local list = setmetatable({}, { __len = function() return size end, __index = function() error("started", 0) end })
  local _, problem = pcall(table.sort, list)
  assert(problem == "started", problem)
end, math.maxinteger)

limit(32, "too many captures", function(size) assert(("a"):match(("()"):rep(size))) end)
limit(199, "too complex", function(size) assert(("a"):rep(size):match(("a?"):rep(size))) end)
limit(250, "too many arguments", function(size) io.stdin:lines(("\0"):rep(size):byte(1, -1)) end)

local function read_numeral(digits)
  local file <close> = io.tmpfile()
  return file:write(("1"):rep(digits)):seek("set") and file:read("n")
end
assert(read_numeral(200) and not read_numeral(201) and not read_numeral(1000000))
