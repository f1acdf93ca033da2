-- Without arguments, lists the rows. With a row's name and a size, times it, and with "weigh" also counts its bytes.
--
-- A row is a name, code that prepares, and code that is timed. Both see the size `n` and the helpers of inputs.lua.
-- The timed code sees the number `i` of its run, and leaves its result in `r`. The rows are text, so that an engine
-- can run those that it has the syntax for.

local BATCH_SECONDS, WARM_SECONDS, BATCHES = 0.003, 0.025, 4
-- A first run is too short for the clock, so it is the mean over fresh copies of the code.
local MOST_COPIES = 200
-- These end the process, or wait for a person.
local UNTIMED = { ["os.exit"] = true, ["debug.debug"] = true }

local rows, names = {}, {}
for _, file in ipairs { "language", "base", "string", "table", "system" } do
  for _, row in ipairs(dofile(file .. ".lua")) do
    assert(not rows[row[1]], row[1])
    rows[row[1]], names[#names + 1] = row, row[1]
  end
end

local function list()
  local words = {}
  for _, name in ipairs(names) do
    for word in name:gmatch "[%w.]+" do words[word] = true end
    print(name, (rows[name][2] .. " " .. rows[name][3]):find "%f[%w_\\%%'.]n%f[^%w_']" ~= nil)
  end
  for library, functions in pairs(package.loaded) do
    for key, value in pairs(functions) do
      local name = library == "_G" and key or library .. "." .. key
      assert(type(value) ~= "function" or words[name] or UNTIMED[name], "no row for " .. name)
    end
  end
end

local function timed(run, count)
  local started = os.clock()
  run(count)
  return os.clock() - started
end

local function time(row, size, weighs)
  local inputs = dofile "inputs.lua"
  local source = "local n, text, list, words, path = ...; " .. row[2]
    .. "\nreturn function(count) local r for i = 1, count do " .. row[3] .. "\nend return r end"
  local function copy() return assert(load(source, "=" .. row[1]))(size, inputs.text, inputs.list, inputs.words, inputs.path) end

  local copies, started = {}, os.clock()
  repeat copies[#copies + 1] = copy() until #copies == MOST_COPIES or os.clock() - started > WARM_SECONDS / 2
  local runs = 0
  started = os.clock()
  repeat
    runs = runs + 1
    copies[runs](1)
  until runs == #copies or size > 100 and os.clock() - started > WARM_SECONDS
  local once = (os.clock() - started) / runs

  for index = 1, #copies do copies[index] = nil end
  collectgarbage()

  local run, count, spent = copy(), 1, 0
  local result = run(1)
  repeat
    local seconds = timed(run, count)
    count, spent = seconds < BATCH_SECONDS and count * 2 or count, spent + seconds
  until spent > WARM_SECONDS and seconds >= BATCH_SECONDS or count > 1e9
  local hot = math.huge
  for _ = 1, BATCHES do
    hot = math.min(hot, timed(run, count) / count)
    if hot > WARM_SECONDS then break end
  end

  local bytes = 0
  if weighs then
    collectgarbage "stop"
    bytes = -collectgarbage "count"
    run(1)
    bytes = (bytes + collectgarbage "count") * 1024
  end
  os.remove(inputs.path)
  local shown = type(result) == "string" and #result or type(result) == "number" and result or type(result)
  io.stdout:write(("\n%f\t%f\t%f\t%s\n"):format(once * 1e9, hot * 1e9, bytes, shown))
end

if arg[1] then time(rows[arg[1]], tonumber(arg[2]), arg[3] == "weigh") else list() end
